// The usual path through a scheduling point, for the primitives that most steps are made of.
#ifndef RIFFLE_WORKER_SCHED_STEP_H
#define RIFFLE_WORKER_SCHED_STEP_H

#include "worker/sched/backend/fiber.h"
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
  // Volatile, since one load of both words would have to wait until their two stores are done.
  const void *site = *(const void *const volatile *)&next->site;
  log->touches[step - 1] =
      (rf_touch){.address = next->address, .site = site, .thread = next->id, .op = next->op};
}

// True if it made the switch inline.
RF_INLINE bool rf_transfer(rf_thread *self, rf_thread *next) {
#if RF_HAVE_FIBERS && !defined(RF_PRELOADED)
  if (RF_LIKELY(rf_sched.switches_inline)) {
    rf_fiber_transfer(self, next);
    return true;
  }
#endif
  rf_sched.backend->transfer(self, next);
  return false;
}

// 0, for an interposer to return after its step.
RF_INLINE int rf_success(bool has_switched_inline) {
#if RF_HAVE_FIBERS
  if (has_switched_inline) return rf_return_by_jump();
#endif
  (void)has_switched_inline;
  return 0;
}

RF_INLINE uint32_t rf_arrive(rf_sched_log *log, rf_thread *self, rf_op op, const void *address,
                             const void *site) {
  uint32_t step = ++log->steps;
  self->op = (uint8_t)op;
  self->address = address;
  self->site = site;
  self->points++;
  return step;
}

// Whether the next step needs only a pick. If so, every set of threads is its first word.
RF_INLINE bool rf_next_step_is_quick(const rf_sched_log *log) {
  return log->steps + 1 < rf_sched.quick_until;
}

// Such a step, which is no yield. `enabled` is that set, and not empty. Gives what rf_transfer
// does.
RF_INLINE bool rf_step_quickly(rf_sched_log *log, rf_thread *self, uint64_t enabled, rf_op op,
                               const void *address, const void *site) {
  uint32_t step = rf_arrive(log, self, op, address, site);
  unsigned id = rf_sched.quick_pick(enabled, self);
  RF_INVARIANT(enabled >> id % 64 & 1);
  rf_thread *next = &rf_sched.threads[id];
  rf_log_touch(log, step, next);
  if (next == self) return false;
  bool could_go_on = (enabled >> self->id % 64 & 1) != 0;
  rf_log_decision(log, self, could_go_on ? RF_DECIDE_PREEMPT : RF_DECIDE_SWITCH, id);
  return rf_transfer(self, next);
}

// rf_step, for a caller that knows whether `self` is enabled.
RF_INLINE bool rf_step_inline(rf_thread *self, bool is_enabled, rf_op op, const void *address,
                              const void *site) {
  if (RF_UNLIKELY(self->shielded != 0) && is_enabled && op != RF_OP_YIELD) return false;
  if (RF_IS_STARTING && rf_skips_point(self, is_enabled, op)) return false;
  rf_sched_log *log = rf_sched.config.log;
  uint64_t enabled = rf_sched.enabled.words[0];
  if (RF_LIKELY(rf_next_step_is_quick(log) && op != RF_OP_YIELD && enabled != 0)) {
    return rf_step_quickly(log, self, enabled, op, address, site);
  }
  rf_arrive(log, self, op, address, site);
  rf_step_with_care(self);
  return false;
}

#endif
