// How a search settles a choice.
#ifndef RIFFLE_WORKER_SCHED_POLICY_CHANCE_H
#define RIFFLE_WORKER_SCHED_POLICY_CHANCE_H

#include "worker/sched/strategy/strategy.h"

// Some bugs need several stale loads, some need one among many fresh ones, and some need none. So
// the run's seed sets their odds.
static inline uint32_t rf_outcome_by_chance(const rf_choice *choice, rf_dice *dice, uint64_t seed) {
  static const uint8_t in_64[] = {0, 4, 16, 32, 32, 32, 48, 60};
  const rf_choice_traits *kind = &rf_choice_kinds[choice->kind];
  if (kind->is_fault) return rf_sched.config.aim(choice);
  if (!kind->is_weak_memory) return rf_roll(dice, choice->outcomes);
  uint32_t odds = in_64[rf_hash_number(seed, choice->kind) % RF_COUNT(in_64)];
  return rf_roll(dice, 64) < odds ? 1 + rf_roll(dice, choice->outcomes - 1) : 0;
}

#endif
