// Robust mutexes, which the next thread may take when their holder has ended.
#ifndef RIFFLE_WORKER_SCHED_MODEL_ROBUST_H
#define RIFFLE_WORKER_SCHED_MODEL_ROBUST_H

#include "worker/sched/core.h"
#include "worker/sched/model/layout.h"

static inline bool rf_is_robust(const pthread_mutex_t *mutex) {
  return rf_has_trait(mutex, &rf_layout.robust);
}

// The calling thread has just taken it, and not yet marked it as held. Gives 0 or EOWNERDEAD; or
// lets go of it again, and gives ENOTRECOVERABLE.
int rf_robust_acquired(pthread_mutex_t *mutex);
void rf_robust_begin_run(void);
void rf_robust_end_thread(const rf_thread *self);

#endif
