#ifndef RIFFLE_WORKER_SCHED_MODEL_FUTEX_H
#define RIFFLE_WORKER_SCHED_MODEL_FUTEX_H

#include "worker/sched/core.h"

// Whether the word on which `waiter` is blocked has lost the value that it was blocked for.
bool rf_futex_has_changed(const rf_thread *waiter);
// Makes the system call with these six arguments, and gives its result or an error's negative.
// False for one that the kernel is to turn down.
bool rf_answer_futex(const long *words, const void *site, long *result);

#endif
