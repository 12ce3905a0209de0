// A vector clock. Every event of a run takes the next time from one counter, so threads can share
// a lane: they then seem to know of each other's events, which only orders more.
#ifndef RIFFLE_WORKER_SCHED_MEMORY_CLOCK_H
#define RIFFLE_WORKER_SCHED_MEMORY_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum {
  RF_THREAD_LANES = 14,
  RF_FLOOR_LANE = RF_THREAD_LANES,  // all events up to this time
  RF_SEQUENTIAL_LANE,               // all sequentially consistent ones up to this time
  RF_LANES,
};

typedef struct {
  uint32_t lanes[RF_LANES];
} rf_clock;

static inline unsigned rf_lane_of(unsigned thread) {
  return thread % RF_THREAD_LANES;
}

static inline void rf_clock_join(rf_clock *clock, const rf_clock *other) {
  for (unsigned i = 0; i < RF_LANES; i++) {
    clock->lanes[i] = other->lanes[i] > clock->lanes[i] ? other->lanes[i] : clock->lanes[i];
  }
}

// The clock that knows of every event up to `time`.
static inline rf_clock rf_clock_at(uint32_t time) {
  rf_clock clock;
  for (unsigned i = 0; i < RF_LANES; i++) clock.lanes[i] = time;
  return clock;
}

static inline void rf_clock_raise(rf_clock *clock, uint32_t time) {
  if (time <= clock->lanes[RF_FLOOR_LANE]) return;
  const rf_clock floor = rf_clock_at(time);
  rf_clock_join(clock, &floor);
}

// Whether it has come to `times` in any lane.
static inline bool rf_clock_reaches_any(const rf_clock *clock, const rf_clock *times) {
  bool reaches = false;
  for (unsigned i = 0; i < RF_LANES; i++) reaches |= clock->lanes[i] >= times->lanes[i];
  return reaches;
}

#endif
