#include "worker/sched/model/cancel.h"

#include <errno.h>

#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_cancel);
RF_DECLARE_REAL(pthread_testcancel);
RF_DECLARE_REAL(pthread_setcancelstate);
RF_DECLARE_REAL(pthread_setcanceltype);

void rf_act_on_cancel(rf_thread *self) {
  if (self->defers_cancel || self->observing != 0) return;
  rf_sched.touched_shared = true;
  pthread_exit(PTHREAD_CANCELED);
}

// A condition waiter that was woken already is only waiting for its mutex.
static bool is_in_cancellable_wait(const rf_thread *thread) {
  if (thread->op == RF_OP_BLOCK) return rf_set_has(&rf_sched.spurious, thread->id);
  return !rf_set_has(&rf_sched.enabled, thread->id) &&
         (thread->op == RF_OP_SLEEP || thread->op == RF_OP_SEM_WAIT || thread->op == RF_OP_JOIN ||
          thread->op == RF_OP_IO || thread->op == RF_OP_PAUSE);
}

RF_INTERPOSE int pthread_cancel(pthread_t handle) {
  if (rf_self == NULL) return RF_REAL(pthread_cancel)(handle);
  if (rf_on_fiber()) rf_abandon(RF_RUN_NEEDS_THREADS, "pthread_cancel");
  rf_thread *thread = rf_find_thread(handle);
  if (thread == NULL) return ESRCH;
  if (rf_self->observing == 0) rf_step(rf_self, RF_OP_SIGNAL, thread, RF_SITE);
  rf_sched.touched_shared = true;
  if (thread->finished) return 0;
  thread->cancelled = true;
  if (thread->cancels_anywhere) rf_abandon(RF_RUN_UNMODELLED, "an asynchronous pthread_cancel");
  if (!thread->defers_cancel && is_in_cancellable_wait(thread)) {
    rf_wake(thread, RF_WOKEN_SPURIOUSLY);
  }
  return 0;
}

RF_INTERPOSE void pthread_testcancel(void) {
  if (rf_self == NULL) {
    RF_REAL(pthread_testcancel)();
  } else if (rf_self->observing == 0) {
    rf_step_to_look(rf_self, RF_OP_LOAD, rf_self, RF_SITE);
    rf_cancellation_point(rf_self);
  }
}

RF_INTERPOSE int pthread_setcancelstate(int state, int *old) {
  int error = RF_REAL(pthread_setcancelstate)(state, old);
  if (rf_self != NULL && error == 0) rf_self->defers_cancel = state == PTHREAD_CANCEL_DISABLE;
  return error;
}

RF_INTERPOSE int pthread_setcanceltype(int type, int *old) {
  int error = RF_REAL(pthread_setcanceltype)(type, old);
  if (rf_self == NULL || error != 0) return error;
  rf_self->cancels_anywhere = type == PTHREAD_CANCEL_ASYNCHRONOUS;
  if (rf_self->cancels_anywhere && rf_self->cancelled) {
    rf_abandon(RF_RUN_UNMODELLED, "an asynchronous pthread_cancel");
  }
  return 0;
}
