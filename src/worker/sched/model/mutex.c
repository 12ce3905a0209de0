// Mutexes of every type, with try and timed locks.
#include "worker/sched/model/mutex.h"

#include <errno.h>

#include "worker/races/check.h"
#include "worker/sched/free.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/held.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/model/native.h"
#include "worker/sched/model/process.h"
#include "worker/sched/model/robust.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_mutex_lock);
RF_DECLARE_REAL(pthread_mutex_trylock);
RF_DECLARE_REAL(pthread_mutex_timedlock);
RF_DECLARE_REAL(pthread_mutex_clocklock);
RF_DECLARE_REAL(pthread_mutex_unlock);
RF_DECLARE_REAL(pthread_mutex_destroy);

static bool is_recursive(const pthread_mutex_t *mutex) {
  return rf_has_trait(mutex, &rf_layout.recursive);
}

static bool checks_owner(const pthread_mutex_t *mutex) {
  return is_recursive(mutex) || rf_has_trait(mutex, &rf_layout.error_checking);
}

void rf_tell_of_acquire(const void *lock, const void *site) {
  rf_sanitizer_touch(lock, site);
  rf_tsan_acquire(lock);
  if (rf_sched.config.trace) rf_trace_lock(RF_TRACE_ACQUIRE, lock, site);
}

void rf_tell_of_release(const void *lock, const void *site) {
  rf_tsan_release(lock);
  if (rf_sched.config.trace) rf_trace_lock(RF_TRACE_RELEASE, lock, site);
}

RF_INLINE int acquired(rf_thread *self, pthread_mutex_t *mutex, const void *site) {
  rf_announce_acquire(mutex, site);
  int error = RF_UNLIKELY(rf_is_robust(mutex)) ? rf_robust_acquired(mutex) : 0;
  rf_mark_held(mutex, rf_layout.spare_mutex_byte);
  if (RF_UNLIKELY(rf_has_trait(mutex, &rf_layout.destroyed))) {
    rf_misuse(self, "A destroyed mutex was locked.");
  }
  return error;
}

static int lock_again(pthread_mutex_t *mutex, int error) {
  if (!is_recursive(mutex)) return error;
  rf_object_get(mutex)->extra_holds++;
  return 0;
}

static bool is_held_by(const rf_thread *self, const pthread_mutex_t *mutex) {
  const rf_object *model = rf_object_find(mutex);
  return model != NULL && model->owner == self;
}

RF_INLINE int lock(rf_thread *self, pthread_mutex_t *mutex, uint64_t deadline_ns,
                   const void *site) {
  if (RF_UNLIKELY(self->observing != 0)) return 0;
  rf_forget_if_new(mutex, rf_layout.spare_mutex_byte);
  if (RF_UNLIKELY(checks_owner(mutex)) && is_held_by(self, mutex)) {
    return lock_again(mutex, EDEADLK);
  }
  if (!rf_lock_acquire(self, RF_OP_LOCK, mutex, deadline_ns, site)) return ETIMEDOUT;
  return acquired(self, mutex, site);
}

static bool is_orphaned(const pthread_mutex_t *mutex) {
  return rf_is_orphaned(mutex, rf_layout.spare_mutex_byte);
}

// Most steps of a search lock or unlock an ordinary mutex that the run has met before, so those
// have a short path of their own. This gives the model if the call may take it.
RF_INLINE rf_object *model_for_short_path(const rf_thread *self, const pthread_mutex_t *mutex) {
#ifdef RF_PRELOADED
  (void)self, (void)mutex;
  return NULL;
#else
  if (RF_UNLIKELY(self == NULL || (self->observing | self->shielded) != 0)) return NULL;
  return RF_LIKELY(rf_next_step_is_quick(rf_sched.config.log)) ? rf_object_look_up(mutex) : NULL;
#endif
}

static bool is_ordinary(const pthread_mutex_t *mutex) {
  return rf_word_of(mutex, rf_layout.kind_index) == 0;
}

__attribute__((noinline)) static int lock_in_full(pthread_mutex_t *mutex, const void *site) {
  if (rf_self != NULL) return lock(rf_self, mutex, RF_NEVER, site);
  if (is_orphaned(mutex)) rf_process.wait_for_ever();
  rf_jitter();
  return rf_note_native_lock(mutex, RF_REAL(pthread_mutex_lock)(mutex));
}

RF_INTERPOSE int pthread_mutex_lock(pthread_mutex_t *mutex) {
  rf_thread *self = rf_self;
  rf_object *model = model_for_short_path(self, mutex);
  if (RF_UNLIKELY(model == NULL || !is_ordinary(mutex) ||
                  !rf_is_marked(mutex, rf_layout.spare_mutex_byte))) {
    return lock_in_full(mutex, RF_SITE);
  }
  uint64_t own = (uint64_t)1 << self->id % 64;
  uint64_t enabled = rf_sched.enabled.words[0] & ~RF_EITHER(model->owner != NULL, own, 0);
  if (RF_UNLIKELY(enabled == 0)) return lock_in_full(mutex, RF_SITE);
  self->waits_on = model;
  model->waiters.words[0] |= own;
  rf_sched.enabled.words[0] = enabled;
  bool has_switched =
      rf_step_quickly(rf_sched.config.log, self, enabled, RF_OP_LOCK, mutex, RF_SITE);
  rf_lock_take(self, model);
  if (RF_UNLIKELY(!is_ordinary(mutex))) return acquired(self, mutex, RF_SITE);
  if (rf_sched.is_screened) {
    rf_races_lock(mutex);
  } else {
    rf_announce_acquire(mutex, RF_SITE);
  }
  rf_mark_held(mutex, rf_layout.spare_mutex_byte);
  return rf_success(has_switched);
}

// POSIX lets a bad time pass unnoticed when the mutex is free.
static int lock_until(rf_thread *self, pthread_mutex_t *mutex, clockid_t clock,
                      const struct timespec *time, const void *site) {
  bool valid = rf_time_is_valid(time);
  int error = lock(self, mutex, valid ? rf_deadline_at(clock, time) : 0, site);
  return error == ETIMEDOUT && !valid ? EINVAL : error;
}

RF_INTERPOSE int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_mutex_timedlock)(mutex, time);
  return lock_until(rf_self, mutex, CLOCK_REALTIME, time, RF_SITE);
}

RF_INTERPOSE int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                         const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_mutex_clocklock)(mutex, clock, time);
  if (!rf_clock_can_time_waits(clock)) return EINVAL;
  return lock_until(rf_self, mutex, clock, time, RF_SITE);
}

RF_INTERPOSE int pthread_mutex_trylock(pthread_mutex_t *mutex) {
  rf_thread *self = rf_self;
  if (self == NULL) {
    rf_jitter();
    return is_orphaned(mutex) ? EBUSY
                              : rf_note_native_lock(mutex, RF_REAL(pthread_mutex_trylock)(mutex));
  }
  if (self->observing != 0) return 0;
  rf_forget_if_new(mutex, rf_layout.spare_mutex_byte);
  if (rf_lock_try(self, mutex, RF_SITE)) return acquired(self, mutex, RF_SITE);
  return is_held_by(self, mutex) ? lock_again(mutex, EBUSY) : EBUSY;
}

RF_INLINE rf_object *held_model(rf_thread *self, pthread_mutex_t *mutex, const char *misuse,
                                const void *site) {
  if (rf_sched.is_watched) rf_sanitizer_touch(mutex, site);
  rf_object *model = rf_object_look_up(mutex);
  if (RF_LIKELY(model != NULL && model->owner == self)) return model;
  if (!checks_owner(mutex) && !rf_is_robust(mutex)) rf_misuse(self, misuse);
  return NULL;
}

rf_object *rf_mutex_held(rf_thread *self, pthread_mutex_t *mutex, const char *misuse,
                         const void *site) {
  return held_model(self, mutex, misuse, site);
}

__attribute__((noinline)) static int unlock_in_full(pthread_mutex_t *mutex, const void *site) {
  rf_thread *self = rf_self;
  if (self == NULL) {
    if (rf_process.forker != NULL) rf_object_forget(mutex);
    int error = rf_note_native_unlock(mutex, RF_REAL(pthread_mutex_unlock)(mutex));
    rf_jitter();
    return error;
  }
  if (RF_UNLIKELY(self->observing != 0)) return 0;
  rf_object *model =
      held_model(self, mutex, "A thread unlocked a mutex that it did not hold.", site);
  if (model == NULL) return EPERM;
  if (RF_UNLIKELY(model->extra_holds > 0)) {
    model->extra_holds--;
    return 0;
  }
  rf_take_signals(self, site);  // there may have been no point while it was held
  rf_announce_release(mutex, site);
  rf_lock_release(model);
  rf_step_inline(self, true, RF_OP_UNLOCK, mutex, site);
  rf_take_signals(self, site);
  return 0;
}

RF_INTERPOSE int pthread_mutex_unlock(pthread_mutex_t *mutex) {
  rf_thread *self = rf_self;
  rf_object *model = model_for_short_path(self, mutex);
  if (RF_UNLIKELY(model == NULL || model->owner != self || model->extra_holds > 0)) {
    return unlock_in_full(mutex, RF_SITE);
  }
  if (rf_sched.is_screened) {
    rf_races_unlock(mutex);
  } else if (rf_sched.is_watched) {
    rf_sanitizer_touch(mutex, RF_SITE);
    rf_tell_of_release(mutex, RF_SITE);
  }
  model->owner = NULL;
  uint64_t enabled = rf_sched.enabled.words[0] |= model->waiters.words[0];
  return rf_success(
      rf_step_quickly(rf_sched.config.log, self, enabled, RF_OP_UNLOCK, mutex, RF_SITE));
}

RF_INTERPOSE int pthread_mutex_destroy(pthread_mutex_t *mutex) {
  if (rf_self != NULL) rf_forget_if_new(mutex, rf_layout.spare_mutex_byte);
  if (rf_self != NULL && rf_object_find(mutex) != NULL) {
    rf_misuse(rf_self, "A mutex was destroyed while a thread held it or waited for it.");
    return EBUSY;
  }
  return RF_REAL(pthread_mutex_destroy)(mutex);
}

RF_ALIAS(pthread_mutex_lock, __pthread_mutex_lock);
RF_ALIAS(pthread_mutex_trylock, __pthread_mutex_trylock);
RF_ALIAS(pthread_mutex_unlock, __pthread_mutex_unlock);
RF_ALIAS(pthread_mutex_destroy, __pthread_mutex_destroy);
