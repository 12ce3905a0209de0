// Creating, joining, detaching and naming threads.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "worker/faults/faults.h"
#include "worker/sched/free.h"
#include "worker/sched/model/attributes.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/process.h"
#include "worker/sched/object.h"
#include "worker/sched/observe.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_create);
RF_DECLARE_REAL(pthread_join);
RF_DECLARE_REAL(pthread_timedjoin_np);
RF_DECLARE_REAL(pthread_clockjoin_np);
RF_DECLARE_REAL(pthread_tryjoin_np);
RF_DECLARE_REAL(pthread_detach);
RF_DECLARE_REAL(pthread_exit);
RF_DECLARE_REAL(pthread_setname_np);
RF_DECLARE_REAL(pthread_getname_np);

enum { NAME_BYTES = 16 };  // the kernel's limit

rf_process_hooks rf_process;
bool rf_has_unscheduled_thread;

// A real handle may be given out again once its thread is joined, so those are passed over.
rf_thread *rf_find_thread(pthread_t handle) {
  for (uint32_t id = 0; id < rf_sched.config.log->thread_count; id++) {
    rf_thread *thread = &rf_sched.threads[id];
    if (thread->handle == handle && !thread->joined) return thread;
  }
  return NULL;
}

static int check_attributes(const pthread_attr_t *attributes) {
  if (rf_on_fiber() && attributes != NULL && rf_attributes_need_a_thread(attributes)) {
    rf_abandon(RF_RUN_NEEDS_THREADS, "a thread with its own stack, signal mask or policy");
  }
  return rf_process.check_attributes != NULL ? rf_process.check_attributes(attributes) : 0;
}

RF_INTERPOSE int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                void *(*main)(void *), void *argument) {
  rf_before_creating_thread();
  const char *name = rf_take_creation_name();
  if (name == NULL && rf_count_down(&rf_thread_creation_countdown)) return EAGAIN;
  if (rf_free_self != NULL && rf_free_self->observing == 0) {
    return rf_free_create(handle, attributes, main, argument, name);
  }
  rf_thread *self = rf_self;
  if (self == NULL) {
    __atomic_store_n(&rf_has_unscheduled_thread, true, __ATOMIC_RELAXED);
    return RF_REAL(pthread_create)(handle, attributes, main, argument);
  }
  int error = check_attributes(attributes);
  if (error != 0) return error;
  if (name == NULL && rf_thread_creation_fails(RF_SITE)) return EAGAIN;
  rf_thread *thread = rf_thread_create(main, argument, attributes);
  if (rf_process.note_thread != NULL) rf_process.note_thread(thread, attributes);
  if (name != NULL) rf_thread_name(thread, name);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != NULL) pthread_attr_getdetachstate(attributes, &state);
  thread->detached = state == PTHREAD_CREATE_DETACHED;
  *handle = thread->handle;
  if (self->observing == 0 && !rf_sanitizer_comes_first())
    rf_step(self, RF_OP_CREATE, thread, RF_SITE);
  return 0;
}

static int check_joinable(const rf_thread *self, const rf_thread *thread) {
  if (thread == NULL) return ESRCH;
  if (thread->detached) return EINVAL;
  if (thread == self) return EDEADLK;
  return rf_object_is_awaited(thread) ? EINVAL : 0;
}

static int collect(rf_thread *thread, void **result) {
  thread->joined = true;
  rf_sched.backend->join(thread);
  rf_sched_note_progress();
  if (result != NULL) *result = thread->returned;
  return 0;
}

static int join(pthread_t handle, void **result, uint64_t deadline_ns, const void *site) {
  rf_thread *self = rf_self;
  rf_thread *thread = rf_find_thread(handle);
  int error = check_joinable(self, thread);
  if (error != 0) return error;
  if (thread->finished) {
    rf_step(self, RF_OP_JOIN, thread, site);
  } else {
    rf_cancellation_point(self);
    while (rf_block(self, RF_OP_JOIN, rf_object_get(thread), deadline_ns, site) == RF_INTERRUPTED &&
           !thread->finished) {
    }
    rf_cancellation_point(self);
  }
  return thread->finished ? collect(thread, result) : ETIMEDOUT;
}

static int join_by(pthread_t handle, void **result, clockid_t clock, const struct timespec *time,
                   const void *site) {
  if (time == NULL) return join(handle, result, RF_NEVER, site);
  if (!rf_time_is_valid(time) || !rf_clock_can_time_waits(clock)) return EINVAL;
  return join(handle, result, rf_deadline_at(clock, time), site);
}

RF_INTERPOSE int pthread_join(pthread_t handle, void **result) {
  if (rf_self == NULL) return RF_REAL(pthread_join)(handle, result);
  return join(handle, result, RF_NEVER, RF_SITE);
}

RF_INTERPOSE int pthread_timedjoin_np(pthread_t handle, void **result,
                                      const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_timedjoin_np)(handle, result, time);
  return join_by(handle, result, CLOCK_REALTIME, time, RF_SITE);
}

RF_INTERPOSE int pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                      const struct timespec *time) {
  if (rf_self == NULL) return RF_REAL(pthread_clockjoin_np)(handle, result, clock, time);
  return join_by(handle, result, clock, time, RF_SITE);
}

RF_INTERPOSE int pthread_tryjoin_np(pthread_t handle, void **result) {
  if (rf_self == NULL) return RF_REAL(pthread_tryjoin_np)(handle, result);
  rf_thread *thread = rf_find_thread(handle);
  int error = check_joinable(rf_self, thread);
  if (error != 0) return thread == NULL || thread->finished ? error : EBUSY;
  rf_step_to_look(rf_self, RF_OP_JOIN, thread, RF_SITE);
  return thread->finished ? collect(thread, result) : EBUSY;
}

RF_INTERPOSE int pthread_detach(pthread_t handle) {
  if (rf_self == NULL) return RF_REAL(pthread_detach)(handle);
  rf_thread *thread = rf_find_thread(handle);
  if (thread == NULL) return ESRCH;
  if (thread->detached) return EINVAL;
  thread->detached = true;
  return 0;
}

RF_INTERPOSE void pthread_exit(void *result) {
  if (rf_on_fiber()) rf_abandon(RF_RUN_NEEDS_THREADS, "pthread_exit");
  if (rf_self != NULL) {
    rf_self->returned = result;
    rf_self->defers_cancel = true;
  }
  RF_REAL(pthread_exit)(result);
  __builtin_unreachable();
}

// Only fibers need these two, and a sanitizer calls them too early for a preloaded library.
#ifndef RF_PRELOADED
RF_DECLARE_REAL(pthread_self);
RF_DECLARE_REAL(pthread_setspecific);

RF_INTERPOSE pthread_t pthread_self(void) {
  return rf_self != NULL ? rf_self->handle : RF_REAL(pthread_self)();
}

RF_INTERPOSE int pthread_setspecific(pthread_key_t key, const void *value) {
  if (rf_on_fiber()) rf_abandon(RF_RUN_NEEDS_THREADS, "pthread_setspecific");
  return RF_REAL(pthread_setspecific)(key, value);
}

RF_ALIAS(pthread_setspecific, __pthread_setspecific);
#endif

RF_INTERPOSE int pthread_setname_np(pthread_t handle, const char *name) {
  if (rf_self == NULL) {
    if (rf_free_self != NULL && handle == pthread_self()) rf_free_name(name);
    return RF_REAL(pthread_setname_np)(handle, name);
  }
  if (strlen(name) >= NAME_BYTES) return ERANGE;
  rf_thread *thread = rf_find_thread(handle);
  if (thread == NULL) return ESRCH;
  rf_thread_name(thread, name);
  return 0;
}

// Only in a whole program is the kernel told of names. Elsewhere a thread that has none goes by its
// process's.
RF_INTERPOSE int pthread_getname_np(pthread_t handle, char *name, size_t size) {
  const rf_thread *thread = rf_self != NULL ? rf_find_thread(handle) : NULL;
  if (thread == NULL || rf_sched.config.fresh_process) {
    return RF_REAL(pthread_getname_np)(handle, name, size);
  }
  if (size < NAME_BYTES) return ERANGE;
  const char *given = rf_sched.config.log->thread_names[thread->id];
  if (given[0] == '\0') return prctl(PR_GET_NAME, name);
  snprintf(name, NAME_BYTES, "%s", given);
  return 0;
}
