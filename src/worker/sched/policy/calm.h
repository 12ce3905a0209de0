// The policy that searches only schedules that are easy to read, for shrinking.
#ifndef RIFFLE_SCHED_POLICY_CALM_H
#define RIFFLE_SCHED_POLICY_CALM_H

#include "sched/sched.h"

typedef struct {
  uint32_t steps;        // a guess at the run's length
  uint32_t most_unfair;  // preemptions, early timers and spurious wakeups, in all
} rf_calm_plan;

// Each thread runs until it blocks, except at a few random steps.
const rf_policy *rf_calm_policy(const rf_calm_plan *plan, uint64_t seed);

#endif
