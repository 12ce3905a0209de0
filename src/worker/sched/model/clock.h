// Turning the subject's times into deadlines on the virtual clock.
#ifndef RIFFLE_WORKER_SCHED_MODEL_CLOCK_H
#define RIFFLE_WORKER_SCHED_MODEL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline bool rf_time_is_valid(const struct timespec *time) {
  return time->tv_nsec >= 0 && time->tv_nsec < 1000000000;
}

static inline bool rf_duration_is_valid(const struct timespec *duration) {
  return rf_time_is_valid(duration) && duration->tv_sec >= 0;
}

static inline struct timespec rf_duration_of(uint64_t ns) {
  return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

static inline bool rf_clock_can_time_waits(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

// What the time of day is as a run starts. Unless this is called, it is one fixed date.
void rf_set_time_of_day(int64_t start_s);
// The time of day in the run. Unlike a reading of the clock, this takes no time.
struct timespec rf_time_of_day(void);

// Both give RF_NEVER for a time more than a century away, which is how programs say "for ever".
uint64_t rf_deadline_at(clockid_t clock, const struct timespec *time);
uint64_t rf_deadline_after(const struct timespec *duration);

#endif
