// Recorded choices: values that the policy picks between scheduling points.
#include "worker/sched/core.h"

static void log_choice(rf_sched_log *log, const rf_choice *choice, uint32_t outcome) {
  log->decisions[log->decision_count++] = (rf_decision){.point = choice->number,
                                                        .target = outcome,
                                                        .thread = rf_self->id,
                                                        .kind = RF_DECIDE_CHOICE,
                                                        .op = (uint8_t)choice->kind};
  // Quick steps count on room that choices may have taken.
  if (log->decision_count > RF_MAX_DECISIONS / 2) rf_sched.quick_until = 0;
}

uint32_t rf_choose(rf_choice_kind kind, uint32_t outcomes, const void *site) {
  rf_thread *self = rf_self;
  if (self == NULL || self->observing != 0) return 0;
  // A fresh process has no initialiser that only some runs meet.
  bool is_fault = rf_choice_kinds[kind].is_fault;
  if ((self->shielded != 0 || RF_IS_STARTING) && !(is_fault && rf_sched.config.fresh_process))
    return 0;
  rf_sched_log *log = rf_sched.config.log;
  if (log->fair_from != 0 || rf_log_is_nearly_full(log)) return 0;
  const rf_choice choice = {kind, outcomes, site, ++rf_sched.choices_made[self->id][kind]};
  uint32_t outcome = outcomes > 1 ? rf_sched.config.policy->choose(&choice) : 0;
  if (outcome != 0 && is_fault && !rf_sched.config.allows(&choice)) outcome = 0;
  if (outcome != 0) {
    RF_INVARIANT(outcome < outcomes);
    log_choice(log, &choice, outcome);
  }
  if (RF_UNLIKELY(rf_sched.config.trace)) rf_trace_choice(&choice, outcome);
  return outcome;
}
