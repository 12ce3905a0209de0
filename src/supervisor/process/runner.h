// Runs one job after another on a target, starting a new worker whenever the last one ended.
#ifndef RIFFLE_SUPERVISOR_PROCESS_RUNNER_H
#define RIFFLE_SUPERVISOR_PROCESS_RUNNER_H

#include "supervisor/process/child.h"
#include "supervisor/timeline/symbols.h"

typedef struct {
  rf_launch launch;
  rf_child child;
  rf_job *job;  // the caller sets the back end, filter, trace and so on, which last between jobs
  double deadline_s;  // a job still busy by then is ended, unjudged
} rf_runner;

void rf_runner_open(rf_runner *runner, const rf_target *target, rf_sanitizer sanitizer,
                    bool symbolize);
void rf_runner_open_like(rf_runner *runner, const rf_launch *launch, bool symbolize);
void rf_runner_close(rf_runner *runner);

// Each of these gives the record of the last run, which lasts until the next job. If fibers will
// not do, they move to real threads for good. After Ctrl-C the record is unjudged.
const rf_record *rf_run_job(rf_runner *runner);
const rf_record *rf_run_case(rf_runner *runner, const rf_case *replayed);
const rf_record *rf_run_raw(rf_runner *runner, const void *input, size_t size,
                            uint32_t max_delay_ms);
// Up to `runs` seeded schedules (RF_JOB_SEEDS) or free runs (RF_JOB_STRESS) of the case's scenario,
// until one has a finding.
const rf_record *rf_run_scenario(rf_runner *runner, const rf_case *scenario, rf_job_kind kind,
                                 uint64_t runs);

// A case of the child's last run, up to `finding` if that is not NULL, that says where it is from.
rf_case rf_case_of(const rf_child *child, const rf_launch *launch, const rf_finding *finding);
// The last run's finding of the case's rule, at its place if there is one there; or NULL.
const rf_finding *rf_find_again(const rf_runner *runner, const rf_case *recorded);
// For a case of the child's last run, which was traced.
void rf_add_anchors(const rf_child *child, rf_case *anchored);
rf_symbols rf_symbols_of(const rf_child *child);

#endif
