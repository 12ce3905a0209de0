// Partial-order sampling (Yuan, Yang and Gu, 2018): every pending operation has a random priority
// and the highest runs. Those that race with it draw again, and the others keep theirs.
#include "sched/strategy/priority.h"

static rf_priorities priorities;

static void begin(const rf_search_plan *plan) {
  rf_priorities_begin(&priorities, plan->seed);
}

static bool races(const rf_thread *one, const rf_thread *other) {
  return one->address == other->address && rf_is_about_to_touch(other->op, other->address) &&
         !(rf_op_only_reads(one->op) && rf_op_only_reads(other->op));
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_priorities_admit(&priorities);
  rf_priorities_draw(&priorities, self->id);
  // Or two threads that spin could keep a third, with a low draw, waiting for a very long time.
  if (self->op == RF_OP_YIELD) RF_FOR_EACH_ID(id, candidates) rf_priorities_draw(&priorities, id);
  unsigned best = rf_highest_priority(&priorities, candidates);
  const rf_thread *chosen = &rf_sched.threads[best];
  if (!rf_is_about_to_touch(chosen->op, chosen->address)) return best;
  RF_FOR_EACH_ID(id, candidates) {
    if (races(chosen, &rf_sched.threads[id])) rf_priorities_draw(&priorities, id);
  }
  return best;
}

const rf_strategy rf_pos_strategy = {.begin = begin, .pick = pick};
