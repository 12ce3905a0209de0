// A strategy picks the next thread. It may use only what is the same in every process: it may
// compare the addresses of two pending operations, but not hash or remember one.
#ifndef RIFFLE_SCHED_STRATEGY_STRATEGY_H
#define RIFFLE_SCHED_STRATEGY_STRATEGY_H

#include "base/random.h"
#include "sched/core.h"
#include "sched/policy/search.h"
#include "sched/strategy/names.h"

typedef struct {
  void (*begin)(const rf_search_plan *plan);
  // `self` has just reached a point. If that is RF_OP_CREATE, its address is the new thread.
  unsigned (*pick)(const rf_thread_set *candidates, rf_thread *self);
} rf_strategy;

extern const rf_strategy rf_random_strategy;
extern const rf_strategy rf_pct_strategy;
extern const rf_strategy rf_pos_strategy;

static const rf_strategy *const rf_strategies[RF_STRATEGY_COUNT] = {
    [RF_STRATEGY_RANDOM] = &rf_random_strategy,
    [RF_STRATEGY_PCT] = &rf_pct_strategy,
    [RF_STRATEGY_POS] = &rf_pos_strategy,
};

// After an unlock the address is past: its memory may be freed, and reused in some processes only.
static inline bool rf_is_about_to_touch(const rf_thread *thread) {
  return thread->op != RF_OP_UNLOCK && thread->address != NULL;
}

static inline unsigned rf_random_member(rf_random *random, const rf_thread_set *set) {
  return rf_set_nth(set, rf_random_below(random, rf_set_count(set)));
}

static inline unsigned rf_highest_priority(const rf_thread_set *set, const uint32_t *priorities) {
  unsigned best = rf_set_next(set, 0);
  RF_FOR_EACH_ID(id, set) {
    if (priorities[id] > priorities[best]) best = id;
  }
  return best;
}

#endif
