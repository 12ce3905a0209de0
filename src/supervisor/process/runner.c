#include "supervisor/process/runner.h"

#include <math.h>

#include "base/util.h"
#include "supervisor/console.h"

void rf_runner_open(rf_runner *runner, const rf_launch *launch, bool symbolize) {
  runner->launch = *launch;
  runner->launch.symbolize = symbolize;
  runner->deadline_s = INFINITY;
  rf_child_open(&runner->child);
  runner->job = &runner->child.shared->job;
}

void rf_runner_close(rf_runner *runner) {
  if (runner->job != NULL) rf_child_close(&runner->child);
  runner->job = NULL;
}

const rf_record *rf_run_job(rf_runner *runner) {
  rf_record *record = &runner->child.shared->record;
  rf_child_submit(&runner->child, &runner->launch);
  while (rf_children_wait(&runner->child, 1) == NULL) {
    if (!rf_interrupted() && rf_now_s() < runner->deadline_s) continue;
    rf_child_kill(&runner->child);
    record->state = RF_RECORD_UNJUDGED;
    RF_SET_TEXT(record->reason, rf_interrupted() ? "interrupted" : "time ran out");
    return record;
  }
  if (record->state == RF_RECORD_NEEDS_THREADS) {
    runner->job->backend = RF_BACKEND_THREADS;
  } else if (record->state == RF_RECORD_ENDED && record->warming_up && !runner->job->skip_warm_up) {
    runner->job->skip_warm_up = true;  // that was the simplest scenario failing, not this job
    runner->job->run_limit++;
  } else {
    return record;
  }
  return rf_run_job(runner);
}
