// What condition variables need of the mutex model.
#ifndef RIFFLE_SCHED_MODEL_MUTEX_H
#define RIFFLE_SCHED_MODEL_MUTEX_H

#include "sched/model/lock.h"
#include "sched/sanitizer.h"

// Tell the sanitizers and the trace of a change of owner.
static inline void rf_announce_acquire(const void *lock, const void *site) {
  rf_sanitizer_touch(lock, site);
  rf_tsan_acquire(lock);
  if (RF_UNLIKELY(rf_sched.config.trace)) rf_trace_lock(RF_TRACE_ACQUIRE, lock, site);
}

static inline void rf_announce_release(const void *lock, const void *site) {
  rf_tsan_release(lock);
  if (RF_UNLIKELY(rf_sched.config.trace)) rf_trace_lock(RF_TRACE_RELEASE, lock, site);
}

// The mutex's model if `self` holds it. Otherwise NULL, after reporting `misuse` unless the mutex
// is of a type for which POSIX defines the error.
rf_object *rf_mutex_held(rf_thread *self, pthread_mutex_t *mutex, const char *misuse,
                         const void *site);

#endif
