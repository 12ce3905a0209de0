#include "suite/chunk/adapters/lock_count.h"

#include <stdatomic.h>

#include "worker/harness/harness.h"

static atomic_int alive;

// The linker's --wrap sends the target's calls here. Relaxed, so that TSan sees no ordering.
#define COUNTED(function, change, parameters, arguments)             \
  int __real_##function parameters;                                  \
  int __wrap_##function parameters;                                  \
  int __wrap_##function parameters {                                 \
    atomic_fetch_add_explicit(&alive, change, memory_order_relaxed); \
    return __real_##function arguments;                              \
  }

COUNTED(pthread_mutex_init, 1, (pthread_mutex_t * mutex, const pthread_mutexattr_t *kind),
        (mutex, kind))
COUNTED(pthread_cond_init, 1, (pthread_cond_t * cond, const pthread_condattr_t *kind), (cond, kind))
COUNTED(pthread_mutex_destroy, -1, (pthread_mutex_t * mutex), (mutex))
COUNTED(pthread_cond_destroy, -1, (pthread_cond_t * cond), (cond))

void rf_lock_count_begin(void) {
  atomic_store_explicit(&alive, 0, memory_order_relaxed);
}

void rf_lock_count_end(void) {
  int left = atomic_load_explicit(&alive, memory_order_relaxed);
  if (left > 0) rf_fail("leak", "%d mutexes or condition variables were never destroyed.", left);
  if (left < 0) {
    rf_fail("lock-misuse", "%d mutexes or condition variables were never initialised.", -left);
  }
}
