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

static rf_thread_set find_strikers(const rf_thread_set *candidates, const void *address) {
  rf_thread_set strikers = {0};
  if (address == NULL) return strikers;
  RF_FOR_EACH_ID(id, &in_wait) {
    bool is_there = rf_sched.threads[id].address == address;
    rf_set_add_if(&strikers, id, is_there & rf_set_has(candidates, id));
  }
  return strikers;
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (RF_UNLIKELY(self->op == RF_OP_YIELD)) {
    in_wait = (rf_thread_set){0};
    struck_until = 0;
  }
  rf_thread_set strikers =
      find_strikers(candidates, self->op == RF_OP_UNLOCK ? self->address : last_accessed);
  bool is_lucky = rf_roll(&dice, strike_one_in) == 0;
  bool strikes = is_lucky & !rf_set_empty(&strikers);
  uint32_t hold_until = step + (2U << rf_roll(&dice, 4));
  struck = RF_EITHER(strikes, self->id, struck);
  struck_until = RF_EITHER(strikes, hold_until, struck_until);
  rf_set_add_if(&in_wait, self->id, rf_is_in_focus(&focus, self));

  rf_thread_set held = in_wait;
  rf_set_add_if(&held, struck, step < struck_until);
  rf_thread_set others = rf_set_without(candidates, &held);
  rf_thread_set allowed = rf_set_either(strikes, &strikers, &others);
  unsigned next = rf_random_member_of_either(&dice, &allowed, candidates);
  struck_until = RF_EITHER(next == struck, 0, struck_until);
  rf_set_remove(&in_wait, next);
  const rf_thread *chosen = &rf_sched.threads[next];
  last_accessed = rf_op_is_access(chosen->op) ? chosen->address : NULL;
  return next;
}

RF_DEFINE_STRATEGY(rf_ambush_strategy);
