// The usual path through a scheduling point, for the primitives that most steps are made of.
#ifndef RIFFLE_WORKER_SCHED_STEP_H
#define RIFFLE_WORKER_SCHED_STEP_H

#include "worker/sched/core.h"

// Every step that needs more than a pick: disturbances, idleness, fairness, scripts and traces.
void rf_step_with_care(rf_thread *self);

RF_INLINE void rf_log_decision(rf_sched_log *log, const rf_thread *self, rf_decision_kind kind,
                               unsigned target) {
  RF_INVARIANT(log->decision_count < RF_MAX_DECISIONS);
  log->decisions[log->decision_count++] = (rf_decision){.point = self->points,
                                                        .thread = self->id,
                                                        .target = target,
                                                        .kind = (uint8_t)kind,
                                                        .op = self->op};
}

RF_INLINE void rf_log_touch(rf_sched_log *log, uint32_t step, const rf_thread *next) {
  if (RF_UNLIKELY(step > RF_MAX_TOUCHES)) return;
  log->touches[step - 1] =
      (rf_touch){.address = next->address, .site = next->site, .thread = next->id, .op = next->op};
}

// rf_step, for a caller that knows whether `self` is enabled.
RF_INLINE void rf_step_inline(rf_thread *self, bool is_enabled, rf_op op, const void *address,
                              const void *site) {
  if (RF_UNLIKELY(self->shielded != 0) && is_enabled && op != RF_OP_YIELD) return;
  if (RF_IS_STARTING && rf_skips_point(self, is_enabled, op)) return;
  rf_sched_log *log = rf_sched.config.log;
  uint32_t step = ++log->steps;
  self->op = (uint8_t)op;
  self->address = address;
  self->site = site;
  self->points++;
  uint64_t enabled = rf_sched.enabled.words[0];
  if (RF_UNLIKELY(step >= rf_sched.quick_until || op == RF_OP_YIELD || enabled == 0)) {
    rf_step_with_care(self);
    return;
  }
  unsigned id = rf_sched.quick_pick(enabled, self);
  RF_INVARIANT(enabled >> id % 64 & 1);
  rf_thread *next = &rf_sched.threads[id];
  rf_log_touch(log, step, next);
  if (id == self->id) return;
  rf_log_decision(log, self, is_enabled ? RF_DECIDE_PREEMPT : RF_DECIDE_SWITCH, id);
  rf_sched.backend->transfer(self, next);
}

#endif
