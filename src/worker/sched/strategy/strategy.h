// A strategy picks the next thread. It may use only what is the same in every process: it may
// compare the addresses of two pending operations, but not hash or remember one.
#ifndef RIFFLE_WORKER_SCHED_STRATEGY_STRATEGY_H
#define RIFFLE_WORKER_SCHED_STRATEGY_STRATEGY_H

#include "base/random.h"
#include "protocol/strategies.h"
#include "worker/sched/core.h"
#include "worker/sched/policy/search.h"

typedef struct {
  void (*begin)(const rf_search_plan *plan);
  // `self` has just reached a point.
  unsigned (*pick)(const rf_thread_set *candidates, rf_thread *self);
  rf_quick_pick *pick_among_few;
} rf_strategy;

// Defines a strategy from the `begin` and `pick` of its file. The pick is compiled a second time
// for runs of up to 64 threads, where a set is one word and stays in a register.
#define RF_DEFINE_STRATEGY(name)                                                            \
  __attribute__((flatten)) static unsigned pick_among_few(uint64_t word, rf_thread *self) { \
    if (rf_set_extra_words != 0) __builtin_unreachable();                                   \
    return pick(&(rf_thread_set){{word}}, self);                                            \
  }                                                                                         \
  const rf_strategy name = {begin, pick, pick_among_few}

extern const rf_strategy rf_random_strategy, rf_pct_strategy, rf_pos_strategy, rf_surw_strategy,
    rf_site_strategy, rf_ambush_strategy, rf_steering_strategy;

static const rf_strategy *const rf_strategies[RF_STRATEGY_STEER + 1] = {
    &rf_random_strategy, &rf_pct_strategy,    &rf_pos_strategy,     &rf_surw_strategy,
    &rf_site_strategy,   &rf_ambush_strategy, &rf_steering_strategy};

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

// One of `preferred`, if it has any.
static inline unsigned rf_random_member_of_either(rf_dice *dice, const rf_thread_set *preferred,
                                                  const rf_thread_set *otherwise) {
  rf_thread_set set = rf_set_either(rf_set_empty(preferred), otherwise, preferred);
  return rf_random_member(dice, &set);
}

static inline bool rf_is_in_focus(const rf_focus *focus, const rf_thread *thread) {
  bool is_at_site = rf_focus_has(focus, thread->site);
  return rf_is_about_to_touch(thread->op, thread->address) & is_at_site;
}

#endif
