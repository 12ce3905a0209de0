// Read-write locks. The model's owner is the writer, and its count is of read holds.
#include <errno.h>

#include "worker/sched/free.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/gate.h"
#include "worker/sched/model/held.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/model/mutex.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_rwlock_rdlock);
RF_DECLARE_REAL(pthread_rwlock_tryrdlock);
RF_DECLARE_REAL(pthread_rwlock_timedrdlock);
RF_DECLARE_REAL(pthread_rwlock_clockrdlock);
RF_DECLARE_REAL(pthread_rwlock_wrlock);
RF_DECLARE_REAL(pthread_rwlock_trywrlock);
RF_DECLARE_REAL(pthread_rwlock_timedwrlock);
RF_DECLARE_REAL(pthread_rwlock_clockwrlock);
RF_DECLARE_REAL(pthread_rwlock_unlock);
RF_DECLARE_REAL(pthread_rwlock_destroy);

// For TSan, readers release here. Only writers acquire it, so readers do not order each other.
static const void *readers_clock(const void *lock) {
  return (const char *)lock + sizeof(uint64_t);
}

// glibc lets readers overtake a waiting writer, unless the lock is of this one kind.
static bool readers_must_wait(const pthread_rwlock_t *lock, const rf_object *model) {
  if (!rf_has_trait(lock, &rf_layout.prefers_writers)) return false;
  RF_FOR_EACH_ID(id, &model->waiters) {
    if (rf_sched.threads[id].op == RF_OP_WRITE_LOCK) return true;
  }
  return false;
}

static bool pass_reader(rf_thread *self, void *lock) {
  (void)self;
  rf_object *model = rf_object_get(lock);
  if (model->owner != NULL || readers_must_wait(lock, model)) return false;
  model->count++;
  return true;
}

static bool pass_writer(rf_thread *self, void *lock) {
  rf_object *model = rf_object_get(lock);
  if (model->owner != NULL || model->count != 0) return false;
  model->owner = self;
  rf_tsan_acquire(readers_clock(lock));
  return true;
}

static rf_gate gate_of(rf_op op, pthread_rwlock_t *lock, const void *site) {
  return (rf_gate){op, lock, op == RF_OP_READ_LOCK ? pass_reader : pass_writer, site};
}

static int acquired(pthread_rwlock_t *lock, const void *site) {
  rf_announce_acquire(lock, site);
  rf_mark_held(lock, rf_layout.spare_rwlock_byte);
  return 0;
}

static int acquire(rf_op op, pthread_rwlock_t *lock, uint64_t deadline_ns, const void *site) {
  rf_thread *self = rf_self;
  if (self->observing != 0) return 0;
  rf_forget_if_new(lock, rf_layout.spare_rwlock_byte);
  const rf_object *model = rf_object_find(lock);
  if (model != NULL && model->owner == self) return EDEADLK;
  if (!rf_gate_wait(self, gate_of(op, lock, site), deadline_ns)) {
    rf_wake_all(lock);  // readers may have been held back for this writer
    return ETIMEDOUT;
  }
  return acquired(lock, site);
}

static int acquire_by(rf_op op, pthread_rwlock_t *lock, clockid_t clock,
                      const struct timespec *time, const void *site) {
  if (!rf_time_is_valid(time) || !rf_clock_can_time_waits(clock)) return EINVAL;
  return acquire(op, lock, rf_deadline_at(clock, time), site);
}

static int try_acquire(rf_op op, pthread_rwlock_t *lock, const void *site) {
  if (rf_self->observing != 0) return 0;
  rf_forget_if_new(lock, rf_layout.spare_rwlock_byte);
  return rf_gate_try(rf_self, gate_of(op, lock, site)) ? acquired(lock, site) : EBUSY;
}

RF_INTERPOSE int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
  if (rf_self != NULL) return acquire(RF_OP_READ_LOCK, lock, RF_NEVER, RF_SITE);
  if (rf_is_orphaned(lock, rf_layout.spare_rwlock_byte)) rf_process.wait_for_ever();
  rf_jitter();
  return RF_REAL(pthread_rwlock_rdlock)(lock);
}

RF_INTERPOSE int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
  if (rf_self != NULL) return acquire(RF_OP_WRITE_LOCK, lock, RF_NEVER, RF_SITE);
  if (rf_is_orphaned(lock, rf_layout.spare_rwlock_byte)) rf_process.wait_for_ever();
  rf_jitter();
  return RF_REAL(pthread_rwlock_wrlock)(lock);
}

RF_INTERPOSE int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_tryrdlock)(lock);
  return try_acquire(RF_OP_READ_LOCK, lock, RF_SITE);
}

RF_INTERPOSE int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_trywrlock)(lock);
  return try_acquire(RF_OP_WRITE_LOCK, lock, RF_SITE);
}

RF_INTERPOSE int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_timedrdlock)(lock, time);
  return acquire_by(RF_OP_READ_LOCK, lock, CLOCK_REALTIME, time, RF_SITE);
}

RF_INTERPOSE int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_timedwrlock)(lock, time);
  return acquire_by(RF_OP_WRITE_LOCK, lock, CLOCK_REALTIME, time, RF_SITE);
}

RF_INTERPOSE int pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                            const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_clockrdlock)(lock, clock, time);
  return acquire_by(RF_OP_READ_LOCK, lock, clock, time, RF_SITE);
}

RF_INTERPOSE int pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                            const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_rwlock_clockwrlock)(lock, clock, time);
  return acquire_by(RF_OP_WRITE_LOCK, lock, clock, time, RF_SITE);
}

static int release(rf_thread *self, pthread_rwlock_t *lock, const void *site) {
  rf_sanitizer_touch(lock, site);
  rf_object *model = rf_object_find(lock);
  if (model == NULL || (model->owner != self && model->count == 0)) {
    rf_misuse(self, "A thread unlocked a read-write lock that it did not hold.");
    return EPERM;
  }
  if (model->owner == self) {
    rf_announce_release(lock, site);
    model->owner = NULL;
  } else {
    rf_tsan_release(readers_clock(lock));
    if (rf_sched.config.trace) rf_trace_lock(RF_TRACE_RELEASE, lock, site);
    model->count--;
  }
  if (model->count == 0) rf_wake_all(lock);
  rf_step(self, RF_OP_UNLOCK, lock, site);
  return 0;
}

// In a forked child. The real lock was never taken, and unlocking it would spoil its count.
static bool release_inherited(const pthread_rwlock_t *lock) {
  rf_forget_if_new(lock, rf_layout.spare_rwlock_byte);
  rf_object *model = rf_object_find(lock);
  if (model == NULL || (model->owner == NULL && model->count == 0)) return false;
  if (model->owner == NULL) model->count--;
  model->owner = NULL;
  return true;
}

RF_INTERPOSE int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
  if (rf_self != NULL) return rf_self->observing != 0 ? 0 : release(rf_self, lock, RF_SITE);
  if (rf_process.forker != NULL && release_inherited(lock)) return 0;
  int error = RF_REAL(pthread_rwlock_unlock)(lock);
  rf_jitter();
  return error;
}

RF_INTERPOSE int pthread_rwlock_destroy(pthread_rwlock_t *lock) {
  if (rf_self != NULL) rf_forget_if_new(lock, rf_layout.spare_rwlock_byte);
  if (rf_self != NULL && rf_object_find(lock) != NULL) {
    rf_misuse(rf_self, "A read-write lock was destroyed while a thread held it or waited for it.");
    return EBUSY;
  }
  return RF_REAL(pthread_rwlock_destroy)(lock);
}

RF_ALIAS(pthread_rwlock_rdlock, __pthread_rwlock_rdlock);
RF_ALIAS(pthread_rwlock_tryrdlock, __pthread_rwlock_tryrdlock);
RF_ALIAS(pthread_rwlock_wrlock, __pthread_rwlock_wrlock);
RF_ALIAS(pthread_rwlock_trywrlock, __pthread_rwlock_trywrlock);
RF_ALIAS(pthread_rwlock_unlock, __pthread_rwlock_unlock);
RF_ALIAS(pthread_rwlock_destroy, __pthread_rwlock_destroy);
