#include "worker/sched/policy/search.h"

#include <sys/param.h>

#include "worker/sched/policy/chance.h"
#include "worker/sched/policy/stall.h"

static rf_search_plan plan;
static const rf_strategy *strategy;
static rf_dice dice;
static uint32_t disturb_at;
static unsigned stalled;
static uint32_t stall_timers;  // that may still pass it by

static uint32_t exit_by;  // the step at which a program that is stalled at its exit goes, or 0

static void plan_disturbance(uint32_t step) {
  disturb_at =
      plan.disturb_every == 0 ? UINT32_MAX : step + 1 + rf_roll(&dice, 2 * plan.disturb_every);
}

static unsigned pick_past_stalled(uint64_t candidates, rf_thread *self) {
  uint64_t others = candidates & ~((uint64_t)1 << stalled % 64);
  if (stalled == RF_NO_THREAD || others == 0) {
    stalled = RF_NO_THREAD;
    others = candidates;
  }
  return strategy->pick_among_few(others, self);
}

// Until `disturb` next has something to do.
static void allow_quick_steps(void) {
  const rf_sched_config *config = &rf_sched.config;
  uint32_t step = config->log->steps;
  if (RF_IS_STARTING || config->trace || config->break_at != 0 || rf_set_extra_words != 0) return;
  if (stalled != RF_NO_THREAD && (rf_sched.may_be_disturbed || exit_by != 0)) return;
  rf_sched.quick_pick = stalled != RF_NO_THREAD ? pick_past_stalled : strategy->pick_among_few;
  // A quick step logs at most a switch, and takes the room for granted.
  uint32_t until =
      MIN(config->fair_from, step + (RF_MAX_DECISIONS - config->log->decision_count) / 4);
  if (plan.stalls || rf_sched.may_be_disturbed) until = MIN(until, disturb_at);
  rf_sched.quick_until = step < plan.fork_at ? MIN(until, plan.fork_at) : until;
}

static void begin(void) {
  dice.state = rf_scramble(plan.seed);
  plan_disturbance(0);
  stalled = RF_NO_THREAD;
  exit_by = 0;
  strategy = rf_strategies[plan.strategy];
  strategy->begin(&plan);
  allow_quick_steps();
}

static void stall(void) {
  if (stalled != RF_NO_THREAD || rf_set_empty(&rf_sched.enabled)) return;
  stalled = rf_random_member(&dice, &rf_sched.enabled);
  stall_timers = 1U << rf_roll(&dice, 4);
}

// To a strategy the exit is one more step, so threads that nobody joins would seldom get far. In
// half of all runs it comes last. They may never end, so the wait has a bound.
static void put_off_exit(const rf_thread *self, uint32_t step) {
  enum { MOST_STEPS = 2000 };
  if (self->op != RF_OP_QUIT || rf_roll(&dice, 2) == 0) return;
  stalled = self->id;
  exit_by = step + MOST_STEPS;
}

static void strike(rf_thread *self) {
  unsigned timers = rf_set_count(&rf_sched.timed);
  unsigned waiters = rf_set_count(&rf_sched.spurious);
  if (timers + waiters == 0) return;
  unsigned chosen = rf_roll(&dice, timers + waiters);
  if (chosen < timers) {
    rf_fire_timer(self, rf_set_nth(&rf_sched.timed, chosen));
  } else {
    rf_wake_spuriously(self, rf_set_nth(&rf_sched.spurious, chosen - timers));
  }
}

static void fork_off(void) {
  const rf_search_plan rest = {.seed = rf_hash_number(plan.seed, plan.fork_seed)};
  strategy = &rf_random_strategy;
  strategy->begin(&rest);
}

static void disturb(rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (step == plan.fork_at) fork_off();
  // Those that were due while there was nothing to disturb have passed.
  while (!plan.stalls && rf_sched.may_be_disturbed && disturb_at < step)
    plan_disturbance(disturb_at);
  if (step >= disturb_at && (plan.stalls || rf_sched.may_be_disturbed)) {
    if (plan.stalls) {
      stall();
    } else {
      strike(self);
    }
    plan_disturbance(step);
  }
  put_off_exit(self, step);
  // A thread that yields may be spinning on the stalled one.
  if (exit_by != 0 ? step >= exit_by : self->op == RF_OP_YIELD) stalled = RF_NO_THREAD;
  if (stall_timers > 0 && rf_pass_time_by(stalled, &dice, self)) stall_timers--;
  allow_quick_steps();
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  rf_thread_set others = rf_without_stalled(candidates, &stalled);
  return strategy->pick(&others, self);
}

static uint32_t choose(const rf_choice *choice) {
  return rf_outcome_by_chance(choice, &dice, plan.seed);
}

const rf_policy *rf_search_policy(const rf_search_plan *chosen) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick, .choose = choose};
  plan = *chosen;
  return &policy;
}
