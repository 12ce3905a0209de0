#include "worker/sched/policy/calm.h"

#include "worker/sched/policy/aim.h"
#include "worker/sched/policy/stall.h"

static rf_calm_plan plan;
static uint64_t plan_seed;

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
} calm;

// The earliest of as many random steps as there are unfair decisions left.
static void plan_next(uint32_t step) {
  uint32_t span = plan.steps > step + 8 ? plan.steps - step : 8;
  calm.due_at = UINT32_MAX;
  for (uint32_t i = 0; i < calm.unfair_left; i++) {
    uint32_t at = step + rf_roll(&calm.dice, span);
    if (at < calm.due_at) calm.due_at = at;
  }
}

static void spend_one(void) {
  calm.unfair_left--;
  plan_next(rf_sched.config.log->steps);
  if (calm.style == STALLING) calm.due_at = UINT32_MAX;
}

static bool is_due(void) {
  return rf_sched.config.log->steps >= calm.due_at;
}

static void begin(void) {
  calm.dice.state = rf_scramble(plan_seed);
  calm.unfair_left = plan.most_unfair == 0 ? 0 : 1 + rf_roll(&calm.dice, plan.most_unfair);
  calm.style = (style)rf_roll(&calm.dice, STYLES);
  calm.benched = RF_NO_THREAD;
  plan_next(1);
  if (calm.style == STALLING && calm.unfair_left > 0) calm.due_at = rf_roll(&calm.dice, plan.steps);
}

static void disturb(rf_thread *self) {
  if (calm.style == STALLING) {
    if (calm.unfair_left > 0 && rf_pass_time_by(calm.benched, &calm.dice, self)) spend_one();
    return;
  }
  if (!is_due() || rf_roll(&calm.dice, 4) != 0) return;
  if (!rf_set_empty(&rf_sched.timed) && rf_roll(&calm.dice, 4) != 0) {
    rf_fire_timer(self, rf_random_member(&calm.dice, &rf_sched.timed));
    spend_one();
  } else if (!rf_set_empty(&rf_sched.spurious) && rf_roll(&calm.dice, 4) == 0) {
    rf_wake_spuriously(self, rf_random_member(&calm.dice, &rf_sched.spurious));
    spend_one();
  }
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_thread_set others = *candidates;
  if (rf_set_has(candidates, self->id)) {
    rf_set_remove(&others, self->id);
    if (!is_due() || rf_set_empty(&others)) return self->id;
    spend_one();
    if (calm.style != PLAIN) calm.benched = self->id;
  } else {
    others = rf_without_stalled(candidates, &calm.benched);
  }
  unsigned next = rf_random_member(&calm.dice, &others);
  if (next == calm.benched) calm.benched = RF_NO_THREAD;
  return next;
}

static uint32_t choose(const rf_choice *choice, rf_thread *self) {
  (void)self;
  if (!rf_choice_kinds[choice->kind].is_unfair) {
    return rf_roll(&calm.dice, 2) == 0 ? 0 : rf_roll(&calm.dice, choice->outcomes);
  }
  uint32_t outcome = calm.unfair_left > 0 ? rf_aim(choice, plan_seed, &calm.dice) : 0;
  if (outcome != 0) spend_one();
  return outcome;
}

const rf_policy *rf_calm_policy(const rf_calm_plan *chosen, uint64_t seed) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick, .choose = choose};
  plan = *chosen;
  plan_seed = seed;
  return &policy;
}
