// Judging a whole program's run by how its process ended.
#ifndef RIFFLE_WORKER_PRELOAD_ENDING_H
#define RIFFLE_WORKER_PRELOAD_ENDING_H

#include "worker/harness/run.h"

// `status` is a wait status. `own_output` is the run's standard output if that is judged, or -1.
// It may end the worker.
rf_record_state rf_judge_ending(const rf_run_plan *plan, int status, int own_output);

#endif
