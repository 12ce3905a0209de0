// A slow site: every thread that comes to one place in the code is held there, for a while or until
// no other can run, and the rest is random. The odds of opening one window then do not fall as runs
// get longer, or as more threads run the same code.
#include "worker/sched/strategy/strategy.h"

static rf_dice dice;
static uint16_t slow_site;
static uint32_t hold_steps;
static uint32_t release_at;
static rf_thread_set held;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  slow_site = plan->focus.sites[0];
  hold_steps = plan->depth < 3 ? 8U << plan->depth : UINT32_MAX / 2;
  held = (rf_thread_set){0};
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (RF_UNLIKELY(step == release_at || self->op == RF_OP_YIELD)) held = (rf_thread_set){0};
  if (rf_site_code(self->site) == slow_site) {
    rf_set_add(&held, self->id);
    release_at = step + hold_steps;
  }
  rf_thread_set others = rf_set_without(candidates, &held);
  unsigned next = rf_random_member_of_either(&dice, &others, candidates);
  rf_set_remove(&held, next);
  return next;
}

RF_DEFINE_STRATEGY(rf_site_strategy);
