#include "worker/sched/model/attributes.h"

#include <signal.h>
#include <stdint.h>

enum { SCHEDULER_STACK_BYTES = 64 << 10 };

// A stack that was never given is reported as one that ends at address 0.
static void *given_stack(const pthread_attr_t *attributes, size_t *bytes) {
  void *stack = NULL;
  pthread_attr_getstack(attributes, &stack, bytes);
  return (uintptr_t)stack + *bytes != 0 ? stack : NULL;
}

static bool has_own_policy(const pthread_attr_t *attributes) {
  int inheritance = PTHREAD_INHERIT_SCHED;
  pthread_attr_getinheritsched(attributes, &inheritance);
  return inheritance == PTHREAD_EXPLICIT_SCHED;
}

bool rf_attributes_need_a_thread(const pthread_attr_t *attributes) {
  return given_stack(attributes, &(size_t){0}) != NULL || has_own_policy(attributes) ||
         pthread_attr_getsigmask_np(attributes, &(sigset_t){0}) == 0;
}

static void copy_stack(pthread_attr_t *to, const pthread_attr_t *from) {
  size_t bytes = 0;
  void *stack = given_stack(from, &bytes);
  if (stack != NULL) {
    pthread_attr_setstack(to, stack, bytes);
    return;
  }
  pthread_attr_getstacksize(from, &bytes);
  pthread_attr_setstacksize(to, bytes + SCHEDULER_STACK_BYTES);
  pthread_attr_getguardsize(from, &bytes);
  pthread_attr_setguardsize(to, bytes);
}

static void copy_policy(pthread_attr_t *to, const pthread_attr_t *from) {
  int policy = SCHED_OTHER;
  struct sched_param setting = {0};
  pthread_attr_getschedpolicy(from, &policy);
  pthread_attr_getschedparam(from, &setting);
  pthread_attr_setinheritsched(to, PTHREAD_EXPLICIT_SCHED);
  pthread_attr_setschedpolicy(to, policy);
  pthread_attr_setschedparam(to, &setting);
}

void rf_copy_attributes(pthread_attr_t *to, const pthread_attr_t *from) {
  copy_stack(to, from);
  if (has_own_policy(from)) copy_policy(to, from);
  sigset_t mask;
  if (pthread_attr_getsigmask_np(from, &mask) == 0) pthread_attr_setsigmask_np(to, &mask);
}
