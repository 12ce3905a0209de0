// `riffle cc` and `riffle c++`.
#ifndef RIFFLE_PROGRAM_COMPILE_H
#define RIFFLE_PROGRAM_COMPILE_H

#include "drive/console.h"

// Becomes clang, with the user's words and those that add preemption. It returns only on failure.
rf_exit rf_become_compiler(bool is_cxx, char *const *words, size_t count);

#endif
