// Which runs the quick race check screens, in place of TSan. See worker/races/races.h.
#ifndef RIFFLE_WORKER_HARNESS_SCREENING_H
#define RIFFLE_WORKER_HARNESS_SCREENING_H

#include "worker/harness/run.h"

// Executes the plan under the quick check, unless it gives false. A run that is suspected must be
// made again in a new worker, since this one has been through any lazy set-up that raced.
bool rf_execute_screened(const rf_run_plan *plan);

#endif
