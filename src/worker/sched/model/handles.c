// Calls that look inside a thread's handle, which only a real thread has.
#include <sched.h>
#include <time.h>

#include "worker/sched/model/unmodelled.h"

// A whole program always has real threads.
#ifndef RF_PRELOADED

#define ON_REAL_THREADS(name, parameters, arguments) \
  RF_ABANDON_IF(RF_RUN_NEEDS_THREADS, #name, rf_on_fiber(), name, parameters, arguments)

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
