#include "drive/runner.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "drive/console.h"

void rf_runner_open(rf_runner *runner, const rf_target *target, rf_sanitizer sanitizer,
                    bool symbolize) {
  rf_runner_open_like(runner, &(rf_launch){.target = target, .sanitizer = sanitizer}, symbolize);
}

void rf_runner_open_like(rf_runner *runner, const rf_launch *launch, bool symbolize) {
  runner->launch = *launch;
  runner->launch.symbolize = symbolize;
  runner->deadline_s = INFINITY;
  rf_child_open(&runner->child);
  runner->job = &runner->child.shared->job;
}

void rf_runner_close(rf_runner *runner) {
  rf_child_close(&runner->child);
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

const rf_record *rf_run_case(rf_runner *runner, const rf_case *replayed) {
  rf_child_give(&runner->child, replayed);
  runner->job->kind = RF_JOB_CASE;
  return rf_run_job(runner);
}

const rf_record *rf_run_raw(rf_runner *runner, const void *input, size_t size) {
  rf_child_give(&runner->child,
                &(rf_case){.input = (uint8_t *)input, .input_size = (uint32_t)size});
  runner->job->kind = RF_JOB_RAW;
  return rf_run_job(runner);
}

const rf_record *rf_run_scenario(rf_runner *runner, const rf_case *scenario, rf_job_kind kind,
                                 uint64_t runs) {
  const rf_tally *tally = &runner->child.shared->tally;
  rf_child_give(&runner->child, scenario);
  runner->job->kind = kind;
  runner->job->keep_scenario = true;
  runner->job->run_limit = tally->runs + runs;
  // A finding that the filter passes over may end the worker, but not the search.
  const rf_record *record = NULL;
  do {
    record = rf_run_job(runner);
  } while (record->state == RF_RECORD_ENDED && record->finding_count == 0 &&
           tally->runs < runner->job->run_limit);
  return record;
}

rf_case rf_case_of(const rf_child *child, const rf_launch *launch, const rf_finding *finding) {
  const rf_identity *identity = &child->shared->identity;
  rf_case made = rf_case_from_record(&child->shared->record, finding);
  RF_SET_TEXT(made.target, launch->target->name);
  RF_SET_TEXT(made.commit, launch->target->commit);
  RF_SET_TEXT(made.sanitizer, rf_sanitizer_name(launch->sanitizer));
  RF_SET_TEXT(made.subject, identity->subject);
  snprintf(made.build, sizeof made.build, "%016" PRIx64, identity->build);
  return made;
}
