// What condition variables need of the mutex model.
#ifndef RIFFLE_WORKER_SCHED_MODEL_MUTEX_H
#define RIFFLE_WORKER_SCHED_MODEL_MUTEX_H

#include "worker/sched/model/lock.h"
#include "worker/sched/sanitizer.h"

void rf_tell_of_acquire(const void *lock, const void *site);
void rf_tell_of_release(const void *lock, const void *site);

// Tell any sanitizer, and the trace, of a change of owner.
static inline void rf_announce_acquire(const void *lock, const void *site) {
  if (rf_sched.is_watched) rf_tell_of_acquire(lock, site);
}

static inline void rf_announce_release(const void *lock, const void *site) {
  if (rf_sched.is_watched) rf_tell_of_release(lock, site);
}

// The mutex's model if `self` holds it. Otherwise NULL, after reporting `misuse` unless the mutex
// is of a type for which POSIX defines the error.
rf_object *rf_mutex_held(rf_thread *self, pthread_mutex_t *mutex, const char *misuse,
                         const void *site);

#endif
