// The strategies' shares of the runs, which shift towards those that yield new behaviour.
#ifndef RIFFLE_WORKER_HARNESS_MIX_H
#define RIFFLE_WORKER_HARNESS_MIX_H

#include <stdbool.h>
#include <stdint.h>

// They take turns, so that even the first few runs have their share of each.
uint32_t rf_mix_next(bool can_steer);
// `yield` is from 0 to 1.
void rf_mix_reward(uint32_t strategy, float yield);

#endif
