// The worker's modules, and the hash of them that names its build.
#ifndef RIFFLE_WORKER_HARNESS_IDENTITY_H
#define RIFFLE_WORKER_HARNESS_IDENTITY_H

#include <stdbool.h>

// Starts the shared identity afresh, with the modules that are loaded now.
void rf_identify_process(void);
// Adds those that dlopen has loaded since. A module stays listed once it is closed.
void rf_note_loaded_modules(void);
// A forked run's modules go with its process: this leaves those of rf_identify_process.
void rf_forget_loaded_modules(void);
// Whether a shared library was built for TSan or libFuzzer, and so reports to those directly.
bool rf_has_instrumented_library(void);

#endif
