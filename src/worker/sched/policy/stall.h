// A thread that stalls, as in a starved container: it waits while any other can run, and then time
// may pass it by.
#ifndef RIFFLE_WORKER_SCHED_POLICY_STALL_H
#define RIFFLE_WORKER_SCHED_POLICY_STALL_H

#include "worker/sched/strategy/strategy.h"

// If only `stalled` can run, fires a random timer. False if it did not.
static inline bool rf_pass_time_by(unsigned stalled, rf_dice *dice, rf_thread *self) {
  bool is_alone = stalled != RF_NO_THREAD && rf_set_has(&rf_sched.enabled, stalled) &&
                  rf_set_count(&rf_sched.enabled) == 1;
  if (!is_alone || rf_set_empty(&rf_sched.timed)) return false;
  rf_fire_timer(self, rf_random_member(dice, &rf_sched.timed));
  return true;
}

// The candidates less `*stalled`. If there is no other, the stall ends instead.
static inline rf_thread_set rf_without_stalled(const rf_thread_set *candidates, unsigned *stalled) {
  rf_thread_set others = *candidates;
  if (*stalled != RF_NO_THREAD) rf_set_remove(&others, *stalled);
  if (!rf_set_empty(&others)) return others;
  *stalled = RF_NO_THREAD;
  return *candidates;
}

#endif
