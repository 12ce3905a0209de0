// The policy that searches: a strategy picks the threads, and disturbances fall at random.
#ifndef RIFFLE_SCHED_POLICY_SEARCH_H
#define RIFFLE_SCHED_POLICY_SEARCH_H

#include "sched/sched.h"

typedef struct {
  uint64_t seed;
  uint32_t strategy;       // an index into rf_strategy_names
  uint32_t depth;          // how much a strategy should stir, from 0 to 7
  uint32_t length;         // a guess at the run's steps
  uint32_t disturb_every;  // mean steps between early timers or spurious wakeups; 0 for none
} rf_search_plan;

// The same plan always gives the same schedule, whatever ran before.
const rf_policy *rf_search_policy(const rf_search_plan *plan);

#endif
