// Deferred cancellation. The C library never hears of it, or it would act inside the scheduler.
#ifndef RIFFLE_WORKER_SCHED_MODEL_CANCEL_H
#define RIFFLE_WORKER_SCHED_MODEL_CANCEL_H

#include "worker/sched/core.h"

void rf_act_on_cancel(rf_thread *self);

// Ends the thread if it was cancelled. A wait needs one before it blocks and one after.
static inline void rf_cancellation_point(rf_thread *self) {
  if (RF_UNLIKELY(self->cancelled)) rf_act_on_cancel(self);
}

// The thread with this handle that nobody has joined, or NULL.
rf_thread *rf_find_thread(pthread_t handle);

#endif
