// Waiting for a deadline on the monotonic clock.
#ifndef RIFFLE_LIB_CHUNK_CLOCK_H
#define RIFFLE_LIB_CHUNK_CLOCK_H

#include "base/clock.h"
#include "base/lock.h"

// For a condition variable that is used with rf_wait_until_us.
static inline void rf_monotonic_cond_init(pthread_cond_t *cond) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(cond, &attributes);
  pthread_condattr_destroy(&attributes);
}

static inline void rf_wait_until_us(pthread_cond_t *cond, rf_mutex *mutex, uint64_t deadline_us)
    RF_REQUIRES(mutex) {
  struct timespec deadline = rf_timespec_of_us(deadline_us);
  pthread_cond_timedwait(cond, &mutex->native, &deadline);
}

#endif
