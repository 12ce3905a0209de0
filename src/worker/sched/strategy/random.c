// Uniform random: at every point, each thread that can run is as likely as any other.
#include "worker/sched/strategy/strategy.h"

static rf_dice dice;

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  (void)self;
  return rf_random_member(&dice, candidates);
}

RF_DEFINE_STRATEGY(rf_random_strategy);
