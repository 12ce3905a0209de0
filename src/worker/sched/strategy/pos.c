// Partial-order sampling (Yuan, Yang and Gu, 2018): every pending operation has a random priority
// and the highest runs. Those that race with it draw again, and the others keep theirs.
#include "worker/sched/strategy/priority.h"

static rf_priorities priorities;

static void begin(const rf_search_plan *plan) {
  rf_priorities_begin(&priorities, plan->seed);
}

static void redraw_racers(const rf_thread *chosen, const rf_thread_set *candidates) {
  bool only_reads = rf_op_only_reads(chosen->op);
  RF_FOR_EACH_ID(id, candidates) {
    const rf_thread *other = &rf_sched.threads[id];
    // Arithmetic, since a branch on any of this would be mispredicted half of the time.
    uint32_t races = other->address == chosen->address;
    races &= rf_is_about_to_touch(other->op, chosen);
    races &= !(only_reads && rf_op_only_reads(other->op));
    uint32_t drawn = RF_FIRST_PRIORITY + rf_roll(&priorities.dice, RF_FIRST_PRIORITY);
    priorities.of[id] ^= (priorities.of[id] ^ drawn) & -races;
  }
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_priorities_admit(&priorities);
  rf_priorities_draw(&priorities, self->id);
  // Or two threads that spin could keep a third, with a low draw, waiting for a very long time.
  if (RF_UNLIKELY(self->op == RF_OP_YIELD)) {
    RF_FOR_EACH_ID(id, candidates) rf_priorities_draw(&priorities, id);
  }
  unsigned best = rf_highest_priority(&priorities, candidates);
  const rf_thread *chosen = &rf_sched.threads[best];
  if (rf_is_about_to_touch(chosen->op, chosen->address)) redraw_racers(chosen, candidates);
  return best;
}

RF_DEFINE_STRATEGY(rf_pos_strategy);
