// Spin locks. A thread that would spin on one is blocked instead, which no program can tell apart.
#include <errno.h>

#include "worker/sched/free.h"
#include "worker/sched/model/mutex.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_spin_init);
RF_DECLARE_REAL(pthread_spin_lock);
RF_DECLARE_REAL(pthread_spin_trylock);
RF_DECLARE_REAL(pthread_spin_unlock);

static const void *address_of(const pthread_spinlock_t *lock) {
  return (const void *)lock;
}

RF_INTERPOSE int pthread_spin_init(pthread_spinlock_t *lock, int shared) {
  if (rf_self != NULL) rf_object_forget(address_of(lock));
  if (rf_self != NULL && shared == PTHREAD_PROCESS_SHARED) rf_process.shares_locks = true;
  return RF_REAL(pthread_spin_init)(lock, shared);
}

RF_INTERPOSE int pthread_spin_lock(pthread_spinlock_t *lock) {
  rf_thread *self = rf_self;
  if (self == NULL) {
    rf_jitter();
    return RF_REAL(pthread_spin_lock)(lock);
  }
  if (self->observing != 0) return 0;
  rf_lock_acquire(self, RF_OP_LOCK, address_of(lock), RF_NEVER, RF_SITE);
  rf_announce_acquire(address_of(lock), RF_SITE);
  return 0;
}

RF_INTERPOSE int pthread_spin_trylock(pthread_spinlock_t *lock) {
  rf_thread *self = rf_self;
  if (self == NULL) return RF_REAL(pthread_spin_trylock)(lock);
  if (self->observing != 0) return 0;
  if (!rf_lock_try(self, address_of(lock), RF_SITE)) return EBUSY;
  rf_announce_acquire(address_of(lock), RF_SITE);
  return 0;
}

RF_INTERPOSE int pthread_spin_unlock(pthread_spinlock_t *lock) {
  rf_thread *self = rf_self;
  if (self == NULL) return RF_REAL(pthread_spin_unlock)(lock);
  if (self->observing != 0) return 0;
  rf_object *model = rf_object_find(address_of(lock));
  if (model == NULL || model->owner != self) {
    rf_misuse(self, "A thread unlocked a spin lock that it did not hold.");
    return EPERM;
  }
  rf_announce_release(address_of(lock), RF_SITE);
  rf_lock_release(model);
  rf_step(self, RF_OP_UNLOCK, address_of(lock), RF_SITE);
  return 0;
}
