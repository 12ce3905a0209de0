// What can be told of a program from its file.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_BINARY_H
#define RIFFLE_SUPERVISOR_PROGRAM_BINARY_H

#include "supervisor/process/target.h"

// Why the runtime cannot be preloaded into it, to follow its name; or NULL, and its sanitizer.
const char *rf_inspect_binary(const char *path, rf_sanitizer *sanitizer);
// The test framework that it is linked with, if any.
rf_framework rf_framework_of_binary(const char *path);

#endif
