#include "worker/sched/policy/few_preemptions.h"

#include "worker/sched/policy/stall.h"

static rf_preemption_budget budget;
static uint64_t run_seed;

typedef enum {
  PLAIN,
  BENCHING,  // a preempted thread waits until no other can run
  STALLING,  // one thread does, and the other unfair decisions are timers that pass it by
  STYLES,
} style;

static struct {
  rf_dice dice;
  uint32_t unfair_left;
  uint32_t due_at;
  style style;
  unsigned benched;  // or RF_NO_THREAD
} run;

// The earliest of as many random steps as there are unfair decisions left.
static void plan_next(uint32_t step) {
  uint32_t span = budget.steps > step + 8 ? budget.steps - step : 8;
  run.due_at = UINT32_MAX;
  for (uint32_t i = 0; i < run.unfair_left; i++) {
    uint32_t at = step + rf_roll(&run.dice, span);
    if (at < run.due_at) run.due_at = at;
  }
}

static void spend_one(void) {
  run.unfair_left--;
  plan_next(rf_sched.config.log->steps);
  if (run.style == STALLING) run.due_at = UINT32_MAX;
}

static bool is_due(void) {
  return rf_sched.config.log->steps >= run.due_at;
}

static void begin(void) {
  run.dice.state = rf_scramble(run_seed);
  run.unfair_left = budget.most_unfair == 0 ? 0 : 1 + rf_roll(&run.dice, budget.most_unfair);
  run.style = (style)rf_roll(&run.dice, STYLES);
  run.benched = RF_NO_THREAD;
  plan_next(1);
  if (run.style == STALLING && run.unfair_left > 0) run.due_at = rf_roll(&run.dice, budget.steps);
}

static void disturb(rf_thread *self) {
  if (run.style == STALLING) {
    if (run.unfair_left > 0 && rf_pass_time_by(run.benched, &run.dice, self)) spend_one();
    return;
  }
  if (!is_due() || rf_roll(&run.dice, 4) != 0) return;
  if (!rf_set_empty(&rf_sched.timed) && rf_roll(&run.dice, 4) != 0) {
    rf_fire_timer(self, rf_random_member(&run.dice, &rf_sched.timed));
    spend_one();
  } else if (!rf_set_empty(&rf_sched.spurious) && rf_roll(&run.dice, 4) == 0) {
    rf_wake_spuriously(self, rf_random_member(&run.dice, &rf_sched.spurious));
    spend_one();
  }
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_thread_set others = *candidates;
  if (rf_set_has(candidates, self->id)) {
    rf_set_remove(&others, self->id);
    if (!is_due() || rf_set_empty(&others)) return self->id;
    spend_one();
    if (run.style != PLAIN) run.benched = self->id;
  } else {
    others = rf_without_stalled(candidates, &run.benched);
  }
  unsigned next = rf_random_member(&run.dice, &others);
  if (next == run.benched) run.benched = RF_NO_THREAD;
  return next;
}

static uint32_t choose(const rf_choice *choice) {
  if (rf_choice_kinds[choice->kind].is_fault) return rf_sched.config.aim(choice);
  if (rf_choice_kinds[choice->kind].is_weak_memory) {
    if (run.unfair_left == 0 || rf_roll(&run.dice, 2) == 0) return 0;
    spend_one();
    return 1 + rf_roll(&run.dice, choice->outcomes - 1);
  }
  return rf_roll(&run.dice, 2) == 0 ? 0 : rf_roll(&run.dice, choice->outcomes);
}

const rf_policy *rf_few_preemptions_policy(const rf_preemption_budget *chosen, uint64_t seed) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick, .choose = choose};
  budget = *chosen;
  run_seed = seed;
  return &policy;
}
