// Ambush, after AtomFuzzer (Park and Sen, 2008). A thread about to use a lock or a word may lie in
// wait there. When another has just finished with that same object, it strikes: it runs on, while
// the other is held between that step and its next. This is how check-then-act code breaks.
#include "sched/strategy/strategy.h"

static rf_dice dice;
static uint32_t wait_one_in;
static uint32_t strike_one_in;
static rf_thread_set waiting;
static rf_thread_set struck;
static uint32_t struck_until;
static const void *last_accessed;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  wait_one_in = plan->depth % 2 == 0 ? 2 : 6;
  strike_one_in = 2 + plan->depth / 2;
  waiting = struck = (rf_thread_set){0};
  last_accessed = NULL;
}

static unsigned find_striker(const rf_thread_set *candidates, const void *address) {
  RF_FOR_EACH_ID(id, &waiting) {
    if (rf_sched.threads[id].address == address && rf_set_has(candidates, id) &&
        rf_roll(&dice, strike_one_in) == 0) {
      return id;
    }
  }
  return RF_NO_THREAD;
}

// Those that were struck are let go before those that lie in wait.
static unsigned pick_free(const rf_thread_set *candidates) {
  rf_thread_set allowed = *candidates;
  rf_set_remove_all(&allowed, &waiting);
  rf_thread_set unhindered = allowed;
  rf_set_remove_all(&unhindered, &struck);
  if (!rf_set_empty(&unhindered)) return rf_random_member(&dice, &unhindered);
  return rf_random_member(&dice, rf_set_empty(&allowed) ? candidates : &allowed);
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (RF_UNLIKELY(self->op == RF_OP_YIELD)) waiting = (rf_thread_set){0};
  if (step >= struck_until || self->op == RF_OP_YIELD) struck = (rf_thread_set){0};
  const void *finished_with = self->op == RF_OP_UNLOCK ? self->address : last_accessed;
  unsigned next = finished_with != NULL ? find_striker(candidates, finished_with) : RF_NO_THREAD;
  if (next != RF_NO_THREAD) {
    rf_set_add(&struck, self->id);
    struck_until = step + (2U << rf_roll(&dice, 5));
  } else {
    if (rf_op_contends(self->op) && rf_roll(&dice, wait_one_in) == 0)
      rf_set_add(&waiting, self->id);
    next = pick_free(candidates);
  }
  rf_set_remove(&waiting, next);
  rf_set_remove(&struck, next);
  const rf_thread *chosen = &rf_sched.threads[next];
  last_accessed = rf_op_is_access(chosen->op) ? chosen->address : NULL;
  return next;
}

const rf_strategy rf_ambush_strategy = {.begin = begin, .pick = pick};
