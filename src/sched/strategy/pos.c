// Partial-order sampling (Yuan, Yang and Gu, 2018): every pending operation has a random priority
// and the highest runs. Those that race with it draw again, and the others keep theirs.
#include "sched/strategy/strategy.h"

static rf_random dice;
static uint32_t priorities[RF_MAX_THREADS];
static uint32_t ranked;

static void draw_priority(unsigned id) {
  priorities[id] = (uint32_t)rf_random_next(&dice);
}

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  ranked = 0;
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  while (ranked < rf_sched.config.log->thread_count) draw_priority(ranked++);
  draw_priority(self->id);
  unsigned best = rf_highest_priority(candidates, priorities);
  const rf_thread *chosen = &rf_sched.threads[best];
  if (!rf_is_about_to_touch(chosen)) return best;
  RF_FOR_EACH_ID(id, candidates) {
    const rf_thread *other = &rf_sched.threads[id];
    if (other->address == chosen->address && rf_is_about_to_touch(other)) draw_priority(id);
  }
  return best;
}

const rf_strategy rf_pos_strategy = {.begin = begin, .pick = pick};
