// `riffle cc` has the compiler instrument code as it would for TSan, and these are the functions
// that such code calls. With a real TSan they are built to stand in front of it, through --wrap.
#ifndef RIFFLE_WORKER_HOOKS_HOOKS_H
#define RIFFLE_WORKER_HOOKS_HOOKS_H

#include <stddef.h>

#include "base/util.h"
#include "worker/sched/model/access.h"

#ifdef RF_WRAP_TSAN
#define RF_HOOK(name) __wrap___tsan_##name
// A tail call, so that TSan takes the program's code to be its caller.
#define RF_PASS_ON(name, arguments, otherwise)           \
  extern __typeof__(RF_HOOK(name)) __real___tsan_##name; \
  RF_TAIL_CALL return __real___tsan_##name arguments
#else
#define RF_HOOK(name) __tsan_##name
#define RF_PASS_ON(name, arguments, otherwise) return otherwise
#endif

// NULL when the program runs natively.
extern __attribute__((visibility("hidden"))) __typeof__(rf_before_access) *rf_hooks_scheduler;

#define RF_ANNOUNCE(access, address)                                                    \
  do {                                                                                  \
    if (rf_hooks_scheduler != NULL) {                                                   \
      rf_hooks_scheduler(access, (const void *)(address), __builtin_return_address(0)); \
    }                                                                                   \
  } while (0)

#endif
