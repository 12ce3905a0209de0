// Deadlines on the monotonic clock, in microseconds.
#ifndef RIFFLE_LIB_CHUNK_CLOCK_H
#define RIFFLE_LIB_CHUNK_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/lock.h"

static inline uint64_t rf_us_of_ms(uint32_t ms) {
  return (uint64_t)ms * 1000;
}

static inline uint64_t rf_monotonic_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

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
  struct timespec deadline = {.tv_sec = (time_t)(deadline_us / 1000000),
                              .tv_nsec = (long)(deadline_us % 1000000) * 1000};
  pthread_cond_timedwait(cond, &mutex->native, &deadline);
}

#endif
