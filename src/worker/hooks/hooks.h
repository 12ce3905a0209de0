// `riffle cc` has the compiler instrument code as it would for TSan, and these are the functions
// that such code calls. With a real TSan they are built to stand in front of it, through --wrap.
#ifndef RIFFLE_WORKER_HOOKS_HOOKS_H
#define RIFFLE_WORKER_HOOKS_HOOKS_H

#include "base/util.h"
#include "worker/sched/memory/hooked.h"

// The hooks lie together, so that a call to one can be told from any other in the machine code.
#define RF_AMONG_HOOKS __attribute__((section("riffle_hooks")))

#ifdef RF_WRAP_TSAN
#define RF_HOOK_NAME(name) __wrap___tsan_##name
// A tail call, so that TSan takes the program's code to be its caller.
#define RF_PASS_ON(name, arguments, otherwise)                \
  extern __typeof__(RF_HOOK_NAME(name)) __real___tsan_##name; \
  RF_TAIL_CALL return __real___tsan_##name arguments
#else
#define RF_HOOK_NAME(name) __tsan_##name
#define RF_PASS_ON(name, arguments, otherwise) return otherwise
#endif

#define RF_HOOK(name) RF_AMONG_HOOKS RF_HOOK_NAME(name)
#define RF_HOOK_SITE __builtin_return_address(0)

// NULL when the program runs natively. Constructors of priority 102 and later may use it.
extern __attribute__((visibility("hidden"))) const rf_hooked_calls *rf_hooks_runtime;

#endif
