// Random thread priorities, for the strategies that run the highest.
#ifndef RIFFLE_WORKER_SCHED_STRATEGY_PRIORITY_H
#define RIFFLE_WORKER_SCHED_STRATEGY_PRIORITY_H

#include "worker/sched/strategy/strategy.h"

enum { RF_FIRST_PRIORITY = 1 << 30 };

typedef struct {
  rf_dice dice;
  uint32_t ranked;  // threads that have one
  uint32_t of[RF_THREAD_ROOM];
} rf_priorities;

static inline void rf_priorities_begin(rf_priorities *priorities, uint64_t seed) {
  priorities->dice.state = seed;
  priorities->ranked = 0;
}

static inline void rf_priorities_draw(rf_priorities *priorities, unsigned id) {
  priorities->of[id] = RF_FIRST_PRIORITY + rf_roll(&priorities->dice, RF_FIRST_PRIORITY);
}

// Gives one to each new thread.
static inline void rf_priorities_admit(rf_priorities *priorities) {
  while (priorities->ranked < rf_sched.config.log->thread_count) {
    rf_priorities_draw(priorities, priorities->ranked++);
  }
}

static inline unsigned rf_highest_priority(const rf_priorities *priorities,
                                           const rf_thread_set *set) {
  uint64_t best = 0;
  RF_FOR_EACH_ID(id, set) {
    uint64_t rank = (uint64_t)priorities->of[id] << 32 | id;
    best = rank > best ? rank : best;
  }
  return (uint32_t)best;
}

#endif
