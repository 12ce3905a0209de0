// Semaphores. The real one keeps the value, through the calls that never block.
#include <errno.h>
#include <semaphore.h>

#include "worker/faults/faults.h"
#include "worker/sched/free.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/gate.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(sem_wait);
RF_DECLARE_REAL(sem_trywait);
RF_DECLARE_REAL(sem_timedwait);
RF_DECLARE_REAL(sem_clockwait);
RF_DECLARE_REAL(sem_post);
RF_DECLARE_REAL(sem_getvalue);
RF_DECLARE_REAL(sem_destroy);

static bool take(rf_thread *self, void *semaphore) {
  rf_sanitizer_touch(semaphore, self->site);
  RF_KEEP_ERRNO;
  return RF_REAL(sem_trywait)(semaphore) == 0;
}

static bool take_unless_cancelled(rf_thread *self, void *semaphore) {
  rf_cancellation_point(self);
  return take(self, semaphore);
}

// Whether a child has posted yet is a matter of real time, so it is asked only once all else waits.
static void defer_to_child(rf_thread *self, sem_t *semaphore, uint64_t deadline_ns,
                           const void *site) {
  if (!rf_has_trait(semaphore, &rf_layout.process_shared) || self->observing != 0) return;
  if (!rf_is_shared_with_child(semaphore)) return;
  rf_cancellation_point(self);
  rf_block(self, RF_OP_SEM_WAIT, rf_object_get(semaphore), deadline_ns, site);
}

static bool is_interrupted(sem_t *semaphore, uint64_t deadline_ns, const void *site) {
  int value = 0;
  return rf_may_fault(1U << RF_CHOICE_EINTR) && RF_REAL(sem_getvalue)(semaphore, &value) == 0 &&
         rf_is_interrupted("sem_wait", value <= 0 && deadline_ns > rf_sched.now_ns,
                           deadline_ns == RF_NEVER, site);
}

static int wait_until(sem_t *semaphore, uint64_t deadline_ns, const void *site) {
  if (is_interrupted(semaphore, deadline_ns, site)) return -1;
  defer_to_child(rf_self, semaphore, deadline_ns, site);
  rf_gate gate = {RF_OP_SEM_WAIT, semaphore, take_unless_cancelled, site};
  if (rf_gate_wait(rf_self, gate, deadline_ns)) return 0;
  return rf_through_errno(rf_self->wake_reason == RF_INTERRUPTED ? EINTR : ETIMEDOUT);
}

static int wait_by(sem_t *semaphore, clockid_t clock, const struct timespec *time,
                   const void *site) {
  if (!rf_time_is_valid(time) || !rf_clock_can_time_waits(clock)) return rf_through_errno(EINVAL);
  return wait_until(semaphore, rf_deadline_at(clock, time), site);
}

RF_INTERPOSE int sem_wait(sem_t *semaphore) {
  if (rf_self != NULL) return wait_until(semaphore, RF_NEVER, RF_SITE);
  rf_jitter();
  return RF_REAL(sem_wait)(semaphore);
}

RF_INTERPOSE int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(sem_timedwait)(semaphore, time);
  return wait_by(semaphore, CLOCK_REALTIME, time, RF_SITE);
}

RF_INTERPOSE int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(sem_clockwait)(semaphore, clock, time);
  return wait_by(semaphore, clock, time, RF_SITE);
}

RF_INTERPOSE int sem_trywait(sem_t *semaphore) {
  if (rf_self == NULL) return RF_REAL(sem_trywait)(semaphore);
  rf_gate gate = {RF_OP_SEM_WAIT, semaphore, take, RF_SITE};
  return rf_gate_try(rf_self, gate) ? 0 : rf_through_errno(EAGAIN);
}

RF_INTERPOSE int sem_getvalue(sem_t *semaphore, int *value) {
  if (rf_self != NULL && rf_self->observing == 0)
    rf_step_to_look(rf_self, RF_OP_LOAD, semaphore, RF_SITE);
  return RF_REAL(sem_getvalue)(semaphore, value);
}

// A post is both a signal and an unlock, so it has a point on each side.
RF_INTERPOSE int sem_post(sem_t *semaphore) {
  rf_thread *self = rf_self;
  if (self == NULL) {
    rf_jitter();
    return RF_REAL(sem_post)(semaphore);
  }
  if (self->observing == 0) rf_step(self, RF_OP_SEM_POST, semaphore, RF_SITE);
  rf_sanitizer_touch(semaphore, RF_SITE);
  if (RF_REAL(sem_post)(semaphore) != 0) return -1;
  rf_wake_all(semaphore);
  if (self->observing == 0) rf_step(self, RF_OP_POSTED, NULL, RF_SITE);
  return 0;
}

RF_INTERPOSE int sem_destroy(sem_t *semaphore) {
  if (rf_self != NULL && rf_object_is_awaited(semaphore)) {
    rf_misuse(rf_self, "A semaphore was destroyed while a thread waited on it.");
    return rf_through_errno(EBUSY);
  }
  return RF_REAL(sem_destroy)(semaphore);
}
