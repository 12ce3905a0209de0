// Creating, joining, detaching and naming threads.
#include <errno.h>
#include <string.h>

#include "sched/free.h"
#include "sched/object.h"
#include "sched/observe.h"
#include "sched/real.h"

RF_DECLARE_REAL(pthread_create);
RF_DECLARE_REAL(pthread_join);
RF_DECLARE_REAL(pthread_detach);
RF_DECLARE_REAL(pthread_exit);
RF_DECLARE_REAL(pthread_self);
RF_DECLARE_REAL(pthread_setname_np);
RF_DECLARE_REAL(pthread_setspecific);

static bool on_fibers(void) {
  return rf_self != NULL && rf_sched.backend != &rf_turns_backend;
}

// A real handle may be given out again once its thread is joined, so those are passed over.
static rf_thread *find_thread(pthread_t handle) {
  for (uint32_t id = 0; id < rf_sched.config.log->thread_count; id++) {
    rf_thread *thread = &rf_sched.threads[id];
    if (thread->handle == handle && !thread->joined) return thread;
  }
  return NULL;
}

RF_INTERPOSE int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                void *(*main)(void *), void *argument) {
  const char *name = rf_take_creation_name();
  if (name == NULL && rf_fault_strikes(&rf_thread_creation_fault)) return EAGAIN;
  if (rf_free_self != NULL && rf_free_self->quiet == 0) {
    return rf_free_create(handle, attributes, main, argument, name);
  }
  rf_thread *self = rf_self;
  if (self == NULL) return RF_REAL(pthread_create)(handle, attributes, main, argument);
  rf_thread *thread = rf_thread_create(main, argument, attributes);
  if (name != NULL) rf_thread_name(thread, name);
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != NULL) pthread_attr_getdetachstate(attributes, &state);
  thread->detached = state == PTHREAD_CREATE_DETACHED;
  *handle = thread->handle;
  if (self->quiet == 0) rf_step(self, RF_OP_CREATE, thread, RF_SITE);
  return 0;
}

RF_INTERPOSE int pthread_join(pthread_t handle, void **result) {
  rf_thread *self = rf_self;
  if (self == NULL) return RF_REAL(pthread_join)(handle, result);
  rf_thread *thread = find_thread(handle);
  if (thread == NULL) return ESRCH;
  if (thread == self) return EDEADLK;
  if (thread->detached || rf_object_find(thread) != NULL) return EINVAL;
  if (thread->finished) {
    rf_step(self, RF_OP_JOIN, thread, RF_SITE);
  } else {
    rf_block(self, RF_OP_JOIN, rf_object_get(thread), RF_NEVER, RF_SITE);
  }
  thread->joined = true;
  rf_sched.backend->join(thread);
  rf_sched_note_progress();
  if (result != NULL) *result = thread->result;
  return 0;
}

RF_INTERPOSE int pthread_detach(pthread_t handle) {
  if (rf_self == NULL) return RF_REAL(pthread_detach)(handle);
  rf_thread *thread = find_thread(handle);
  if (thread == NULL) return ESRCH;
  if (thread->detached) return EINVAL;
  thread->detached = true;
  return 0;
}

RF_INTERPOSE void pthread_exit(void *result) {
  if (on_fibers()) rf_abandon(RF_RUN_NEEDS_THREADS, "pthread_exit");
  if (rf_self != NULL) rf_self->result = result;
  RF_REAL(pthread_exit)(result);
  __builtin_unreachable();
}

RF_INTERPOSE pthread_t pthread_self(void) {
  return rf_self != NULL ? rf_self->handle : RF_REAL(pthread_self)();
}

RF_INTERPOSE int pthread_setspecific(pthread_key_t key, const void *value) {
  if (on_fibers()) rf_abandon(RF_RUN_NEEDS_THREADS, "pthread_setspecific");
  return RF_REAL(pthread_setspecific)(key, value);
}

RF_INTERPOSE int pthread_setname_np(pthread_t handle, const char *name) {
  if (rf_self == NULL) {
    if (rf_free_self != NULL && handle == pthread_self()) rf_free_name(name);
    return RF_REAL(pthread_setname_np)(handle, name);
  }
  if (strlen(name) > 15) return ERANGE;
  rf_thread *thread = find_thread(handle);
  if (thread == NULL) return ESRCH;
  rf_thread_name(thread, name);
  return 0;
}
