// The scheduling point: who runs next.
#include "worker/sched/step.h"

void rf_note_decision(rf_thread *self, rf_decision_kind kind, unsigned target) {
  rf_sched_log *log = rf_sched.config.log;
  if (log->fair_from == 0 && log->decision_count < RF_MAX_DECISIONS) {
    rf_log_decision(log, self, kind, target);
  }
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_DECISION);
  if (entry == NULL) return;
  entry->detail = (uint8_t)kind;
  entry->other = (uint16_t)target;
}

// Nobody can run. First come the threads that wait for just this, and then time passes.
static void end_idleness(rf_thread *self) {
  if (rf_sched.check_descriptors != NULL) rf_sched.check_descriptors(true);
  unsigned waiter = rf_set_next(&rf_sched.quiet_waiters, 0);
  if (waiter != RF_NO_THREAD) {
    rf_set_remove(&rf_sched.quiet_waiters, waiter);
    rf_wake(&rf_sched.threads[waiter], RF_WOKEN);
  }
  while (rf_set_empty(&rf_sched.enabled)) {
    uint64_t deadline_ns = rf_earliest_deadline();
    if (deadline_ns == RF_NEVER) rf_report_deadlock(self);
    if (deadline_ns > rf_sched.now_ns) rf_sched.idle_jumps++;
    rf_advance_clock(deadline_ns);
    rf_sched_trace(RF_TRACE_IDLE);
  }
}

static bool is_fair(rf_sched_log *log) {
  if (log->fair_from != 0) return true;
  if (log->steps < rf_sched.config.fair_from && !rf_log_is_nearly_full(log)) return false;
  if (rf_sched.config.policy->end != NULL) rf_sched.config.policy->end();
  log->fair_from = log->steps;
  rf_sched_note_progress();
  return true;
}

static void step_in_start_up(rf_thread *self) {
  if (self->op == RF_OP_YIELD) rf_note_spin();
  if (rf_set_empty(&rf_sched.enabled)) end_idleness(self);
  rf_thread *next = &rf_sched.threads[rf_start_up_pick(self)];
  rf_log_touch(rf_sched.config.log, rf_sched.config.log->steps, next);
  if (next != self) rf_sched.backend->transfer(self, next);
}

__attribute__((noinline)) void rf_step_with_care(rf_thread *self) {
  rf_sched_log *log = rf_sched.config.log;
  const rf_policy *policy = rf_sched.config.policy;
  RF_INVARIANT(self == rf_self);
  rf_sched.quick_until = 0;
  if (rf_sched.has_stale_read) rf_end_stale_read();
  if (rf_sched.config.trace) rf_trace_point(self);
  if (log->steps == rf_sched.config.break_at) rf_breakpoint();

  if (RF_IS_STARTING) {
    step_in_start_up(self);
    return;
  }
  bool fair = is_fair(log);
  if (fair) {
    rf_fair_check_progress(self);
  } else {
    policy->disturb(self);
  }
  if (self->op == RF_OP_YIELD) rf_note_spin();
  if (rf_set_empty(&rf_sched.enabled)) end_idleness(self);

  rf_thread_set candidates = rf_sched.enabled;
  if (self->op == RF_OP_YIELD && rf_set_count(&candidates) > 1) {
    rf_set_remove(&candidates, self->id);
  }
  unsigned next = fair ? rf_fair_pick(&candidates, self) : policy->pick(&candidates, self);
  RF_INVARIANT(next < log->thread_count && rf_set_has(&candidates, next));
  RF_INVARIANT(!rf_sched.threads[next].finished);
  rf_log_touch(log, log->steps, &rf_sched.threads[next]);
  if (next == self->id) return;
  bool could_go_on = rf_set_has(&candidates, self->id);
  rf_note_decision(self, could_go_on ? RF_DECIDE_PREEMPT : RF_DECIDE_SWITCH, next);
  rf_transfer(self, &rf_sched.threads[next]);
}

void rf_step(rf_thread *self, rf_op op, const void *address, const void *site) {
  bool has_switched =
      rf_step_inline(self, rf_set_has(&rf_sched.enabled, self->id), op, address, site);
  if (op != RF_OP_EXIT) rf_take_signals(self, site);
  rf_success(has_switched);
}

__attribute__((noinline)) void rf_breakpoint(void) {
  __asm__ volatile("");
}
