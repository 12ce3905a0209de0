// How a random search settles choices. An unfair one is aimed at call sites, not at calls, so that
// a rare call goes wrong about as soon as one that is made a million times.
#ifndef RIFFLE_WORKER_SCHED_POLICY_AIM_H
#define RIFFLE_WORKER_SCHED_POLICY_AIM_H

#include "worker/sched/strategy/strategy.h"

// The seed arms one site in 1 to 512, since their number is unknown. Half of those strike at once,
// and the others once in up to 65,536 visits.
static inline uint32_t rf_aim(const rf_choice *choice, uint64_t seed, rf_dice *dice) {
  uint64_t site = rf_hash_number(seed, (uint64_t)choice->kind << 16 | rf_site_code(choice->site));
  if ((site >> 32 & ((1U << seed % 10) - 1)) != 0) return 0;
  uint32_t visits = site % 2 == 0 ? 1 : 2U << site / 2 % 16;
  return rf_roll(dice, visits) == 0 ? 1 + rf_roll(dice, choice->outcomes - 1) : 0;
}

#endif
