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
  // `self` has just reached a point.
  unsigned (*pick)(const rf_thread_set *candidates, rf_thread *self);
} rf_strategy;

extern const rf_strategy rf_random_strategy, rf_pct_strategy, rf_pos_strategy, rf_surw_strategy,
    rf_site_strategy, rf_ambush_strategy;

static const rf_strategy *const rf_strategies[RF_STRATEGY_COUNT] = {
    &rf_random_strategy, &rf_pct_strategy,  &rf_pos_strategy,
    &rf_surw_strategy,   &rf_site_strategy, &rf_ambush_strategy};

// The high half of a linear congruential generator. Each roll was worked out during the last, so a
// pick never waits for one. Seed it with well-mixed bits.
typedef struct {
  uint64_t state;
} rf_dice;

static inline uint32_t rf_roll(rf_dice *dice, uint32_t sides) {
  uint64_t bits = dice->state >> 32;
  dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(bits * sides >> 32);
}

static inline unsigned rf_random_member(rf_dice *dice, const rf_thread_set *set) {
  return rf_set_nth(set, rf_roll(dice, rf_set_count(set)));
}

// One that is not `held`, if there is any.
static inline unsigned rf_random_member_outside(rf_dice *dice, const rf_thread_set *set,
                                                const rf_thread_set *held) {
  rf_thread_set allowed;
  allowed.words[0] = set->words[0] & ~held->words[0];
  RF_FOR_EXTRA_WORDS(w) allowed.words[w] = set->words[w] & ~held->words[w];
  return rf_random_member(dice, rf_set_empty(&allowed) ? set : &allowed);
}

static inline bool rf_is_in_focus(const rf_focus *focus, const rf_thread *thread) {
  return rf_is_about_to_touch(thread->op, thread->address) && rf_focus_has(focus, thread->site);
}

#endif
