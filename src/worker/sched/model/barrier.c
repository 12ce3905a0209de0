// Barriers. The model's waiters are the threads that have arrived in this round.
#include <errno.h>

#include "worker/sched/free.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/object.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(pthread_barrier_wait);
RF_DECLARE_REAL(pthread_barrier_destroy);

static unsigned parties_of(const pthread_barrier_t *barrier) {
  return rf_word_of(barrier, rf_layout.parties_index);
}

RF_INTERPOSE int pthread_barrier_wait(pthread_barrier_t *barrier) {
  rf_thread *self = rf_self;
  if (self == NULL) {
    rf_jitter();
    return RF_REAL(pthread_barrier_wait)(barrier);
  }
  if (self->observing != 0) rf_abandon(RF_RUN_UNMODELLED, "a barrier inside a peek");
  rf_step(self, RF_OP_BARRIER, barrier, RF_SITE);
  rf_sanitizer_touch(barrier, RF_SITE);
  rf_tsan_release(barrier);
  rf_object *model = rf_object_find(barrier);
  bool is_last = (model != NULL ? rf_set_count(&model->waiters) : 0) + 1 >= parties_of(barrier);
  if (is_last) {
    rf_wake_all(barrier);
    rf_step(self, RF_OP_POSTED, NULL, RF_SITE);
  } else {
    rf_block(self, RF_OP_BARRIER, rf_object_get(barrier), RF_NEVER, RF_SITE);
  }
  rf_tsan_acquire(barrier);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

RF_INTERPOSE int pthread_barrier_destroy(pthread_barrier_t *barrier) {
  if (rf_self != NULL && rf_object_is_awaited(barrier)) {
    rf_misuse(rf_self, "A barrier was destroyed while a thread waited at it.");
    return EBUSY;
  }
  return RF_REAL(pthread_barrier_destroy)(barrier);
}
