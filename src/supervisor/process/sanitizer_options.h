// The options that a worker's sanitizers run under.
#ifndef RIFFLE_SUPERVISOR_PROCESS_SANITIZER_OPTIONS_H
#define RIFFLE_SUPERVISOR_PROCESS_SANITIZER_OPTIONS_H

#include "supervisor/process/child.h"

// In a new worker: sets each sanitizer's variable, so that every report ends the process and is
// seen, whatever options were inherited or compiled in. Suppressions still apply.
void rf_set_sanitizer_options(const rf_launch *launch);

#endif
