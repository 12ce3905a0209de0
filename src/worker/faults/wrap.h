// Standing in front of an allocator. Preloaded, riffle has its name. A target is linked with
// --wrap instead, which leaves the subject's source, and the sanitizers' allocators, as they are.
#ifndef RIFFLE_WORKER_FAULTS_WRAP_H
#define RIFFLE_WORKER_FAULTS_WRAP_H

#include "worker/sched/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and parameter lists
#ifdef RF_PRELOADED
#define RF_WRAP(type, name, parameters) \
  RF_INTERPOSE type name parameters;    \
  RF_DECLARE_REAL(name);                \
  type name parameters
#define RF_WRAPPED(name) RF_REAL(name)
#else
// A test may have a wrapper of its own, and one in C has no `new` to wrap.
#define RF_WRAP(type, name, parameters)                \
  __attribute__((weak)) type __real_##name parameters; \
  __attribute__((weak)) type __wrap_##name parameters; \
  type __wrap_##name parameters
#define RF_WRAPPED(name) __real_##name
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
