// An exclusive lock, beneath mutexes, once flags and static guards.
#ifndef RIFFLE_WORKER_SCHED_MODEL_LOCK_H
#define RIFFLE_WORKER_SCHED_MODEL_LOCK_H

#include "worker/sched/object.h"
#include "worker/sched/step.h"

// `self` is among the waiters of a free lock: it takes the lock, and the others must wait on.
static inline void rf_lock_take(rf_thread *self, rf_object *lock) {
  RF_INVARIANT(lock->owner == NULL);
  self->waits_on = NULL;
  lock->owner = self;
  if (RF_LIKELY(rf_set_extra_words == 0)) {  // in a register, since the next pick waits for this
    uint64_t others = lock->waiters.words[0] & ~((uint64_t)1 << self->id % 64);
    lock->waiters.words[0] = others;
    rf_sched.enabled.words[0] &= ~others;
    return;
  }
  rf_set_remove(&lock->waiters, self->id);
  rf_set_remove_all(&rf_sched.enabled, &lock->waiters);
}

RF_INLINE rf_object *rf_lock_await(rf_thread *self, rf_op op, const void *address,
                                   uint64_t deadline_ns, const void *site) {
  rf_object *lock = rf_object_get(address);
  self->waits_on = lock;
  rf_set_add(&lock->waiters, self->id);
  rf_set_remove_if(&rf_sched.enabled, self->id, lock->owner != NULL);
  if (deadline_ns != RF_NEVER) rf_set_timer(self, deadline_ns);
  rf_step_inline(self, rf_set_has(&rf_sched.enabled, self->id), op, address, site);
  return lock;
}

// A point, at which the thread can run only while the lock is free. False if it timed out.
RF_INLINE bool rf_lock_acquire(rf_thread *self, rf_op op, const void *address, uint64_t deadline_ns,
                               const void *site) {
  rf_object *lock = rf_lock_await(self, op, address, deadline_ns, site);
  while (RF_HAS_SIGNALS && self->waits_on == NULL && self->wake_reason == RF_INTERRUPTED) {
    rf_take_signals(self, site);
    lock = rf_lock_await(self, op, address, deadline_ns, site);
  }
  if (deadline_ns != RF_NEVER) {
    rf_set_timer(self, RF_NEVER);
    lock = rf_object_get(address);
    if (lock->owner != NULL) return false;
  }
  rf_lock_take(self, lock);
  return true;
}

// A point and one try. A thread that keeps failing is spinning.
static inline bool rf_lock_try(rf_thread *self, const void *address, const void *site) {
  rf_step_to_look(self, RF_OP_TRYLOCK, address, site);
  rf_object *lock = rf_object_get(address);
  if (lock->owner != NULL) return false;
  rf_end_spin(self);
  rf_lock_take(self, lock);
  return true;
}

// Not a point: the caller adds one.
static inline void rf_lock_release(rf_object *lock) {
  lock->owner = NULL;
  rf_set_add_all(&rf_sched.enabled, &lock->waiters);
}

#endif
