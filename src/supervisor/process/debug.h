// Running a case under gdb.
#ifndef RIFFLE_SUPERVISOR_PROCESS_DEBUG_H
#define RIFFLE_SUPERVISOR_PROCESS_DEBUG_H

#include "supervisor/process/child.h"

// Hands the terminal to gdb until it ends. The run is on real threads, and stops at step `break_at`
// unless that is 0, and where the case's rule is broken. Complains and returns false on failure.
bool rf_debug(const char *gdb, const rf_target *target, rf_sanitizer sanitizer,
              const rf_case *debugged, uint32_t break_at);

// In a new worker's process, in place of starting the target. It returns only on failure.
void rf_become_debugger(const rf_launch *launch);

#endif
