// Ambush, after AtomFuzzer (Park and Sen, 2008). Threads lie in wait before one chosen object. When
// another has just finished with it, one may strike: it runs on, while the other is held between
// that step and its next. This is how check-then-act code breaks.
#include "sched/strategy/strategy.h"

static rf_dice dice;
static rf_focus focus;
static uint32_t strike_one_in;
static rf_thread_set held;  // lying in wait, or struck
static unsigned struck;
static uint32_t struck_until;
static const void *last_accessed;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  focus = plan->focus;
  strike_one_in = 1 + plan->depth / 3;
  held = (rf_thread_set){0};
  struck = RF_NO_THREAD;
  last_accessed = NULL;
}

static unsigned find_striker(const rf_thread_set *candidates, const void *address) {
  RF_FOR_EACH_ID(id, &held) {
    if (id != struck && rf_sched.threads[id].address == address && rf_set_has(candidates, id)) {
      if (rf_roll(&dice, strike_one_in) == 0) return id;
    }
  }
  return RF_NO_THREAD;
}

static void let_struck_go(void) {
  if (struck != RF_NO_THREAD) rf_set_remove(&held, struck);
  struck = RF_NO_THREAD;
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (RF_UNLIKELY(self->op == RF_OP_YIELD)) held = (rf_thread_set){0};
  if (step >= struck_until) let_struck_go();
  const void *finished_with = self->op == RF_OP_UNLOCK ? self->address : last_accessed;
  unsigned next = finished_with != NULL ? find_striker(candidates, finished_with) : RF_NO_THREAD;
  if (next != RF_NO_THREAD) {
    let_struck_go();
    struck = self->id;
    struck_until = step + (2U << rf_roll(&dice, 4));
  }
  if (next != RF_NO_THREAD || rf_is_in_focus(&focus, self)) rf_set_add(&held, self->id);
  if (next == RF_NO_THREAD) next = rf_random_member_outside(&dice, candidates, &held);
  if (next == struck) let_struck_go();
  rf_set_remove(&held, next);
  const rf_thread *chosen = &rf_sched.threads[next];
  last_accessed = rf_op_is_access(chosen->op) ? chosen->address : NULL;
  return next;
}

const rf_strategy rf_ambush_strategy = {.begin = begin, .pick = pick};
