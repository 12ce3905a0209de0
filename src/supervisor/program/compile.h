// `riffle cc` and `riffle c++`.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_COMPILE_H
#define RIFFLE_SUPERVISOR_PROGRAM_COMPILE_H

#include "supervisor/console.h"

#define RF_COMPILER_HELP                                                                          \
  "Takes clang's arguments, and adds a scheduling point for `riffle run` before each atomic\n"    \
  "operation and each access to shared memory. Use it to link as well as to compile. RIFFLE_CC\n" \
  "and RIFFLE_CXX name another clang."

// Becomes clang, with the user's words and those that add preemption. It returns only on failure.
rf_exit rf_become_compiler(bool is_cxx, char *const *words, size_t count);

#endif
