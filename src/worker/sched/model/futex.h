#ifndef RIFFLE_WORKER_SCHED_MODEL_FUTEX_H
#define RIFFLE_WORKER_SCHED_MODEL_FUTEX_H

#include "worker/sched/core.h"

// Whether the word on which `waiter` is blocked has lost the value that it was blocked for.
bool rf_futex_has_changed(const rf_thread *waiter);

#endif
