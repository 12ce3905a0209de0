// Each fiber's own copy of the thread-local variables that libraries reach by __tls_get_addr.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_FIBER_STORAGE_H
#define RIFFLE_WORKER_SCHED_BACKEND_FIBER_STORAGE_H

#include "worker/sched/core.h"

// Called on the fiber as its thread ends: runs the variables' destructors, and forgets them.
void rf_fiber_storage_end(rf_thread *self);

#endif
