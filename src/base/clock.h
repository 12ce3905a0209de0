// Clocks and deadlines, in microseconds.
#ifndef RIFFLE_BASE_CLOCK_H
#define RIFFLE_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t rf_us_of_ms(uint32_t ms) {
  return (uint64_t)ms * 1000;
}

static inline uint64_t rf_clock_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static inline uint64_t rf_monotonic_us(void) {
  return rf_clock_us(CLOCK_MONOTONIC);
}

// Since 1970.
static inline int64_t rf_wall_clock_ms(void) {
  return (int64_t)(rf_clock_us(CLOCK_REALTIME) / 1000);
}

static inline struct timespec rf_timespec_of_us(uint64_t us) {
  return (struct timespec){.tv_sec = (time_t)(us / 1000000),
                           .tv_nsec = (long)(us % 1000000) * 1000};
}

#endif
