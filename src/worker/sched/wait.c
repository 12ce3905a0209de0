// Blocking, waking and timers.
#include "worker/sched/object.h"

void rf_set_timer(rf_thread *thread, uint64_t deadline_ns) {
  thread->deadline_ns = deadline_ns;
  if (deadline_ns == RF_NEVER) {
    rf_set_remove(&rf_sched.timed, thread->id);
    return;
  }
  rf_sched.touched_shared = true;
  rf_allow_disturbance();
  rf_set_add(&rf_sched.timed, thread->id);
  if (deadline_ns < rf_sched.next_deadline_ns) rf_sched.next_deadline_ns = deadline_ns;
  if (deadline_ns <= rf_sched.now_ns) rf_wake(thread, RF_TIMED_OUT);
}

rf_wake_reason rf_block(rf_thread *self, rf_op op, rf_object *object, uint64_t deadline_ns,
                        const void *site) {
  const void *address = object != NULL ? object->address : NULL;
  self->waits_on = object;
  self->blocked_at = rf_sched.config.log->steps;
  if (object != NULL) rf_set_add(&object->waiters, self->id);
  rf_set_remove(&rf_sched.enabled, self->id);
  rf_set_timer(self, deadline_ns);
  rf_step(self, op, address, site);
  return self->wake_reason;
}

void rf_wake(rf_thread *thread, rf_wake_reason reason) {
  RF_INVARIANT(!thread->finished);
  thread->wake_reason = reason;
  thread->wakes += reason != RF_INTERRUPTED;
  thread->deadline_ns = RF_NEVER;
  rf_set_remove(&rf_sched.timed, thread->id);
  rf_set_remove(&rf_sched.spurious, thread->id);
  if (thread->waits_on != NULL) rf_set_remove(&thread->waits_on->waiters, thread->id);
  // A condition waiter goes straight to its mutex's queue, so it is never run only to block again.
  rf_object *mutex = thread->relock;
  thread->relock = NULL;
  thread->waits_on = mutex;
  if (mutex != NULL) {
    mutex->count--;
    thread->address = mutex->address;
    rf_set_add(&mutex->waiters, thread->id);
  }
  if (mutex == NULL || mutex->owner == NULL) rf_set_add(&rf_sched.enabled, thread->id);
}

void rf_interrupt(rf_thread *thread) {
  bool is_waiting = thread->waits_on != NULL || !rf_set_has(&rf_sched.enabled, thread->id);
  if (!is_waiting || thread->op == RF_OP_BARRIER) return;
  // A condition waiter that only wants its mutex back must not forget why it woke.
  bool has_woken = thread->op == RF_OP_BLOCK && !rf_set_has(&rf_sched.spurious, thread->id);
  if (thread->relock != NULL) thread->relock->count--;
  thread->relock = NULL;
  rf_wake(thread, has_woken ? thread->wake_reason : RF_INTERRUPTED);
}

unsigned rf_waiter_for(const rf_object *object, uint32_t outcome) {
  rf_thread_set waiters = object->waiters;
  RF_INVARIANT(outcome < rf_set_count(&waiters));
  unsigned longest = rf_set_next(&waiters, 0);
  RF_FOR_EACH_ID(id, &waiters) {
    if (rf_sched.threads[id].blocked_at < rf_sched.threads[longest].blocked_at) longest = id;
  }
  rf_set_remove(&waiters, longest);
  return outcome == 0 ? longest : rf_set_nth(&waiters, outcome - 1);
}

void rf_wake_one(const void *address, const void *site) {
  const rf_object *object = rf_object_find(address);
  uint32_t waiters = object != NULL ? rf_set_count(&object->waiters) : 0;
  uint32_t outcome = rf_choose(RF_CHOICE_WAITER, waiters, site);
  if (waiters == 0) return;
  rf_spinning_was_work();
  rf_wake(&rf_sched.threads[rf_waiter_for(object, outcome)], RF_WOKEN);
}

void rf_wake_all(const void *address) {
  const rf_object *object = rf_object_find(address);
  if (object == NULL) return;
  rf_thread_set waiters = object->waiters;
  rf_spinning_was_work();
  RF_FOR_EACH_ID(id, &waiters) rf_wake(&rf_sched.threads[id], RF_WOKEN);
}

uint64_t rf_earliest_deadline(void) {
  uint64_t earliest_ns = RF_NEVER;
  RF_FOR_EACH_ID(id, &rf_sched.timed) {
    uint64_t deadline_ns = rf_sched.threads[id].deadline_ns;
    if (deadline_ns < earliest_ns) earliest_ns = deadline_ns;
  }
  return earliest_ns;
}

void rf_advance_clock(uint64_t to_ns) {
  rf_sched.touched_shared = true;
  if (to_ns > rf_sched.now_ns) rf_sched.now_ns = to_ns;
  if (rf_sched.now_ns < rf_sched.next_deadline_ns) return;
  RF_FOR_EACH_ID(id, &rf_sched.timed) {
    if (rf_sched.threads[id].deadline_ns > rf_sched.now_ns) continue;
    rf_wake(&rf_sched.threads[id], RF_TIMED_OUT);
  }
  rf_sched.next_deadline_ns = rf_earliest_deadline();
}

void rf_fire_timer(rf_thread *self, unsigned target) {
  RF_INVARIANT(rf_set_has(&rf_sched.timed, target));
  uint64_t deadline_ns = rf_sched.threads[target].deadline_ns;
  // With nobody able to run, it may be another process that the jump would hold up.
  if (rf_set_empty(&rf_sched.enabled) && rf_sched.check_descriptors != NULL) {
    rf_sched.check_descriptors(true);
  }
  rf_delay_until(deadline_ns);
  rf_note_decision(self, RF_DECIDE_TIMER, target);
}

void rf_wake_spuriously(rf_thread *self, unsigned target) {
  RF_INVARIANT(rf_set_has(&rf_sched.spurious, target));
  rf_wake(&rf_sched.threads[target], RF_WOKEN_SPURIOUSLY);
  rf_note_decision(self, RF_DECIDE_SPURIOUS, target);
}
