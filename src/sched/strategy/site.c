// Slow sites: like PCT, but a thread drops below all others at a random few places in the code, not
// at random steps. The odds of opening one window then do not fall as runs get longer, and threads
// that run the same code are all held at the same place.
#include "sched/strategy/priority.h"

static rf_priorities priorities;
static uint64_t salt;
static uint64_t slow_below;
static bool every_visit;

static void begin(const rf_search_plan *plan) {
  rf_priorities_begin(&priorities, plan->seed);
  salt = rf_hash_number(plan->seed, 0) | 1;
  slow_below = UINT64_MAX / (3U << plan->depth / 2);
  every_visit = plan->depth % 2 == 0;
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_priorities_admit(&priorities);
  bool is_slow = salt * rf_site_code(self->site) < slow_below;
  if (self->op == RF_OP_YIELD || (is_slow && (every_visit || rf_roll(&priorities.dice, 2) == 0))) {
    rf_priorities_demote(&priorities, self->id);
  }
  return rf_leader(&priorities, candidates);
}

const rf_strategy rf_site_strategy = {.begin = begin, .pick = pick};
