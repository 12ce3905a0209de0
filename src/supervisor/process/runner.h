// Runs one job after another on a target, starting a new worker whenever the last one ended.
#ifndef RIFFLE_SUPERVISOR_PROCESS_RUNNER_H
#define RIFFLE_SUPERVISOR_PROCESS_RUNNER_H

#include "supervisor/process/child.h"

typedef struct {
  rf_launch launch;
  rf_child child;
  rf_job *job;        // for the caller to fill in; NULL while the runner is closed
  double deadline_s;  // a job still busy by then is ended, unjudged
} rf_runner;

void rf_runner_open(rf_runner *runner, const rf_launch *launch, bool symbolize);
void rf_runner_close(rf_runner *runner);

// Gives the record of the last run, which lasts until the next job. If fibers will not do, it moves
// the job to real threads. After Ctrl-C the record is unjudged.
const rf_record *rf_run_job(rf_runner *runner);

#endif
