#include "supervisor/process/runner.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "supervisor/console.h"
#include "supervisor/process/diagnose.h"
#include "supervisor/process/spawn.h"
#include "supervisor/timeline/locate.h"
#include "supervisor/timeline/route.h"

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

const rf_record *rf_run_raw(rf_runner *runner, const void *input, size_t size,
                            uint32_t max_delay_ms) {
  rf_child_give(&runner->child, &(rf_case){.input = (uint8_t *)input,
                                           .input_size = (uint32_t)size,
                                           .max_delay_ms = max_delay_ms});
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

rf_symbols rf_symbols_of(const rf_child *child) {
  return (rf_symbols){.identity = &child->shared->identity, .symbolizer = rf_symbolizer()};
}

// Only a trace holds the stacks of the threads that wait, so the run is made again with one.
static rf_place locate_by_rerun(const rf_child *child, const rf_launch *launch,
                                const rf_case *stuck) {
  rf_runner runner;
  rf_runner_open_like(&runner, launch, false);
  runner.job->backend = child->shared->job.backend;
  runner.job->skip_warm_up = child->shared->job.skip_warm_up;
  runner.job->trace = true;
  const rf_record *record = rf_run_case(&runner, stuck);
  const rf_finding *again = rf_record_find(record, stuck->rule);
  const rf_symbols symbols = rf_symbols_of(&runner.child);
  rf_place place = again != NULL ? rf_locate(&symbols, &record->log, again, NULL) : (rf_place){0};
  rf_runner_close(&runner);
  return place;
}

static void locate(const rf_child *child, const rf_launch *launch, const rf_finding *finding,
                   rf_case *made) {
  const rf_record *record = &child->shared->record;
  const rf_symbols symbols = rf_symbols_of(child);
  const char *report = rf_ended_the_worker(record, finding) ? rf_find_report(child->output) : NULL;
  if (rf_rule_named(finding->rule)->placing == RF_PLACED_AT_WAIT && report == NULL &&
      made->scheduled && record->log.trace_count == 0) {
    made->place = locate_by_rerun(child, launch, made);
    return;
  }
  made->place = rf_locate(&symbols, &record->log, finding, report);
  if (report != NULL) rf_reword_summary(made->message, &made->place);
}

rf_case rf_case_of(const rf_child *child, const rf_launch *launch, const rf_finding *finding) {
  const rf_identity *identity = &child->shared->identity;
  rf_case made = rf_case_from_record(&child->shared->record, finding);
  RF_SET_TEXT(made.target, launch->target->name);
  RF_SET_TEXT(made.commit, launch->target->commit);
  RF_SET_TEXT(made.sanitizer, rf_sanitizer_name(launch->sanitizer));
  RF_SET_TEXT(made.subject, identity->subject);
  snprintf(made.build, sizeof made.build, "%016" PRIx64, identity->build);
  made.machine = identity->machine;
  if (finding != NULL) locate(child, launch, finding, &made);
  return made;
}

const rf_finding *rf_find_again(const rf_runner *runner, const rf_case *recorded) {
  const rf_record *record = &runner->child.shared->record;
  for (uint32_t i = 0; i < record->finding_count; i++) {
    const rf_finding *finding = &record->findings[i];
    if (!rf_rule_covers(recorded->rule, finding->rule)) continue;
    rf_case found = rf_case_of(&runner->child, &runner->launch, finding);
    bool is_same = rf_is_same_finding(recorded, &found);
    rf_case_free(&found);
    if (is_same) return finding;
  }
  return rf_record_find(record, recorded->rule);
}

void rf_add_anchors(const rf_child *child, rf_case *anchored) {
  const rf_symbols symbols = rf_symbols_of(child);
  rf_route *route = rf_route_make(&symbols, &child->shared->record.log);
  rf_route_anchor(route, anchored);
  rf_route_free(route);
}
