// Condition variables, with timed waits on either clock and spurious wakeups.
#include <errno.h>

#include "worker/sched/free.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/held.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/model/mutex.h"
#include "worker/sched/model/robust.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_cond_wait);
RF_DECLARE_REAL(pthread_cond_timedwait);
RF_DECLARE_REAL(pthread_cond_clockwait);
RF_DECLARE_REAL(pthread_cond_signal);
RF_DECLARE_REAL(pthread_cond_broadcast);
RF_DECLARE_REAL(pthread_cond_destroy);

static clockid_t clock_of(const pthread_cond_t *cond) {
  return rf_has_trait(cond, &rf_layout.monotonic) ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

static rf_wake_reason block(rf_thread *self, pthread_cond_t *cond, uint64_t deadline_ns,
                            const void *site) {
  rf_allow_disturbance();
  rf_set_add(&rf_sched.spurious, self->id);
  return rf_block(self, RF_OP_BLOCK, rf_object_get(cond), deadline_ns, site);
}

static rf_wake_reason block_unlocked(rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex,
                                     uint64_t deadline_ns, const void *site) {
  rf_object *lock = rf_object_get(mutex);
  rf_announce_release(mutex, site);
  lock->count++;  // keeps the model until rf_wake moves this thread to its queue
  rf_lock_release(lock);
  self->relock = lock;
  rf_wake_reason reason = block(self, cond, deadline_ns, site);
  if (RF_HAS_SIGNALS && self->waits_on == NULL) {  // a handler has run, with the mutex not held
    rf_lock_acquire(self, RF_OP_LOCK, mutex, RF_NEVER, site);
  } else {
    rf_lock_take(self, lock);
  }
  rf_announce_acquire(mutex, site);
  rf_mark_held(mutex, rf_layout.spare_mutex_byte);
  return reason;
}

static int wait_until(rf_thread *self, pthread_cond_t *cond, pthread_mutex_t *mutex,
                      uint64_t deadline_ns, const void *site) {
  if (self->observing != 0) rf_abandon(RF_RUN_UNMODELLED, "a condition wait inside a peek");
  rf_step(self, RF_OP_WAIT, cond, site);
  rf_cancellation_point(self);
  rf_sanitizer_touch(cond, site);
  rf_object *lock =
      rf_mutex_held(self, mutex, "A thread waited on a condition without holding its mutex.", site);
  if (lock == NULL) return EPERM;

  // The wait gives up one hold, so a recursive mutex that has more stays locked.
  rf_wake_reason reason = lock->extra_holds > 0
                              ? block(self, cond, deadline_ns, site)
                              : block_unlocked(self, cond, mutex, deadline_ns, site);
  if (reason != RF_WOKEN) rf_cancellation_point(self);  // it must not swallow a signal
  int error = rf_is_robust(mutex) ? rf_robust_acquired(mutex) : 0;
  return error == 0 && reason == RF_TIMED_OUT ? ETIMEDOUT : error;
}

RF_INTERPOSE int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
  if (rf_self != NULL) return wait_until(rf_self, cond, mutex, RF_NEVER, RF_SITE);
  rf_jitter();
  return RF_REAL(pthread_cond_wait)(cond, mutex);
}

RF_INTERPOSE int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_cond_timedwait)(cond, mutex, time);
  if (!rf_time_is_valid(time)) return EINVAL;
  return wait_until(rf_self, cond, mutex, rf_deadline_at(clock_of(cond), time), RF_SITE);
}

RF_INTERPOSE int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                                        clockid_t clock, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_cond_clockwait)(cond, mutex, clock, time);
  if (!rf_time_is_valid(time) || !rf_clock_can_time_waits(clock)) return EINVAL;
  return wait_until(rf_self, cond, mutex, rf_deadline_at(clock, time), RF_SITE);
}

static int notify(rf_thread *self, rf_op op, pthread_cond_t *cond, const void *site) {
  if (self->observing == 0) rf_step(self, op, cond, site);
  rf_sanitizer_touch(cond, site);
  if (op == RF_OP_SIGNAL) {
    rf_wake_one(cond, site);
  } else {
    rf_wake_all(cond);
  }
  return 0;
}

RF_INTERPOSE int pthread_cond_signal(pthread_cond_t *cond) {
  if (rf_self != NULL) return notify(rf_self, RF_OP_SIGNAL, cond, RF_SITE);
  rf_jitter();
  return RF_REAL(pthread_cond_signal)(cond);
}

RF_INTERPOSE int pthread_cond_broadcast(pthread_cond_t *cond) {
  if (rf_self != NULL) return notify(rf_self, RF_OP_BROADCAST, cond, RF_SITE);
  rf_jitter();
  return RF_REAL(pthread_cond_broadcast)(cond);
}

RF_INTERPOSE int pthread_cond_destroy(pthread_cond_t *cond) {
  if (rf_self != NULL && rf_object_is_awaited(cond)) {
    rf_misuse(rf_self, "A condition variable was destroyed while a thread waited on it.");
    return EBUSY;
  }
  return RF_REAL(pthread_cond_destroy)(cond);
}
