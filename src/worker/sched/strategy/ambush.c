// Ambush, after AtomFuzzer (Park and Sen, 2008). Threads lie in wait before one chosen object. When
// another has just finished with it, one may strike: it runs on, while the other is held between
// that step and its next. This is how check-then-act code breaks.
#include "worker/sched/strategy/strategy.h"

static rf_dice dice;
static rf_focus focus;
static uint32_t strike_one_in;
static rf_thread_set in_wait;
static unsigned struck;
static uint32_t struck_until;
static const void *last_accessed;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  focus = plan->focus;
  strike_one_in = 1 + plan->depth / 5;
  in_wait = (rf_thread_set){0};
  struck = struck_until = 0;
  last_accessed = NULL;
}

// The live threads seldom change, so a loop over them is predicted, and waits for nothing.
RF_INLINE rf_thread_set waiting_at(const void *address) {
  rf_thread_set elsewhere = {0};
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    rf_set_add_if(&elsewhere, id, rf_sched.threads[id].address != address);
  }
  return rf_set_without(&in_wait, &elsewhere);
}

// `self` has just finished with `address`. Gives those that may strike, if any does.
RF_INLINE rf_thread_set try_strike(const rf_thread_set *candidates, const rf_thread *self,
                                   const void *address, uint32_t step) {
  enum { HOLDS = 4 };
  uint32_t roll = rf_roll(&dice, HOLDS * strike_one_in);
  rf_thread_set there = waiting_at(address);
  rf_thread_set lucky = rf_set_either(roll < HOLDS, &there, &(rf_thread_set){0});
  rf_thread_set strikers = rf_set_within(&lucky, candidates);
  // Arithmetic, since a branch would be mispredicted half of the time.
  uint32_t strikes = -(uint32_t)!rf_set_empty(&strikers);
  struck ^= (struck ^ self->id) & strikes;
  struck_until ^= (struck_until ^ (step + (2U << roll))) & strikes;
  return strikers;
}

RF_INLINE unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (RF_UNLIKELY(self->op == RF_OP_YIELD)) {
    in_wait = (rf_thread_set){0};
    struck_until = 0;
  }
  rf_thread_set held = {0};
  rf_set_add_if(&held, struck, step < struck_until);
  rf_thread_set strikers = {0};
  if (self->op == RF_OP_UNLOCK) {
    strikers = try_strike(candidates, self, self->address, step);
  } else {
    if (last_accessed != NULL) strikers = try_strike(candidates, self, last_accessed, step);
    rf_set_add_if(&in_wait, self->id, rf_is_in_focus(&focus, self));
  }
  rf_set_add_all(&held, &in_wait);
  rf_thread_set others = rf_set_without(candidates, &held);
  rf_thread_set allowed = rf_set_either(rf_set_empty(&strikers), &others, &strikers);
  unsigned next = rf_random_member_of_either(&dice, &allowed, candidates);
  struck_until = RF_EITHER(next == struck, 0, struck_until);
  rf_set_remove(&in_wait, next);
  const rf_thread *chosen = &rf_sched.threads[next];
  last_accessed = rf_op_is_access(chosen->op) ? chosen->address : NULL;
  return next;
}

RF_DEFINE_STRATEGY(rf_ambush_strategy);
