// Which runs the quick race check screens, in place of TSan. See worker/races/races.h.
#ifndef RIFFLE_WORKER_HARNESS_SCREENING_H
#define RIFFLE_WORKER_HARNESS_SCREENING_H

#include "worker/harness/run.h"

// Executes the plan under the quick check, if it may have that. True if the run stands. Otherwise
// it is still to be executed, under TSan.
bool rf_execute_screened(const rf_run_plan *plan);

#endif
