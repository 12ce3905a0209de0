// Calls that look inside a thread's handle, which only a real thread has.
#include <sched.h>
#include <time.h>

#include "worker/sched/core.h"
#include "worker/sched/real.h"

// A whole program always has real threads.
#ifndef RF_PRELOADED

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define ON_REAL_THREADS(name, parameters, arguments)                \
  RF_DECLARE_REAL(name);                                            \
  RF_INTERPOSE int name parameters {                                \
    if (rf_self != NULL && rf_sched.backend != &rf_turns_backend) { \
      rf_abandon(RF_RUN_NEEDS_THREADS, #name);                      \
    }                                                               \
    return RF_REAL(name) arguments;                                 \
  }                                                                 \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

ON_REAL_THREADS(pthread_getattr_np, (pthread_t thread, pthread_attr_t *attributes),
                (thread, attributes));
ON_REAL_THREADS(pthread_getcpuclockid, (pthread_t thread, clockid_t *clock), (thread, clock));
ON_REAL_THREADS(pthread_getaffinity_np, (pthread_t thread, size_t size, cpu_set_t *cores),
                (thread, size, cores));
ON_REAL_THREADS(pthread_setaffinity_np, (pthread_t thread, size_t size, const cpu_set_t *cores),
                (thread, size, cores));
ON_REAL_THREADS(pthread_getschedparam, (pthread_t thread, int *policy, struct sched_param *setting),
                (thread, policy, setting));
ON_REAL_THREADS(pthread_setschedparam,
                (pthread_t thread, int policy, const struct sched_param *setting),
                (thread, policy, setting));
ON_REAL_THREADS(pthread_setschedprio, (pthread_t thread, int priority), (thread, priority));

#endif
