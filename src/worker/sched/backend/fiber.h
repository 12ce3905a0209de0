// A switch between fibers that ASan need not hear of, for a step to make inline.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_FIBER_H
#define RIFFLE_WORKER_SCHED_BACKEND_FIBER_H

#include "worker/sched/core.h"
#include "worker/sched/sanitizer.h"

#if RF_HAVE_FIBERS

// The C++ runtime's record of exceptions in flight, which is thread-local.
typedef struct {
  void *caught;
  unsigned uncaught;
} rf_exception_state;

typedef struct {
  int *error;
  rf_exception_state *exceptions;
  void *tsan[RF_THREAD_ROOM];  // NULL without it
} rf_fiber_host;

extern __attribute__((visibility("hidden"))) rf_fiber_host rf_fibers;

// The thread-local state that a fiber keeps on its stack while others run.
typedef struct {
  int error;
  rf_exception_state exceptions;
} rf_fiber_state;

RF_INLINE rf_fiber_state rf_fiber_save(void) {
  return (rf_fiber_state){*rf_fibers.error, *rf_fibers.exceptions};
}

RF_INLINE void rf_fiber_restore(rf_fiber_state state) {
  *rf_fibers.error = state.error;
  *rf_fibers.exceptions = state.exceptions;
}

RF_INLINE void rf_tsan_switch(void *fiber) {
  enum { NO_SYNC = 1 };  // without it a switch orders the two fibers, which hides every race
  if (fiber != NULL) __tsan_switch_to_fiber(fiber, NO_SYNC);
}

RF_INLINE void rf_fiber_transfer(rf_thread *from, rf_thread *to) {
  rf_fiber_state state = rf_fiber_save();
  rf_self = to;
  if (rf_sched.is_watched) rf_tsan_switch(rf_fibers.tsan[to->id]);
  rf_fiber_switch(&from->context, &to->context);
  rf_fiber_restore(state);
}

#endif

#endif
