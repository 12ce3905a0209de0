// Turning a worker's death or stall into a finding, or into a reason why riffle cannot judge.
#ifndef RIFFLE_SUPERVISOR_PROCESS_DIAGNOSE_H
#define RIFFLE_SUPERVISOR_PROCESS_DIAGNOSE_H

#include "protocol/job.h"
#include "supervisor/process/watchdog.h"

// `status` is from waitpid, and `ran` says whether the process began any run.
void rf_diagnose_death(rf_shared *shared, bool ran, int status, const char *output);

bool rf_is_stalled(const rf_record *record, const rf_watchdog *watchdog);
void rf_diagnose_stall(rf_shared *shared, const rf_watchdog *watchdog, const char *blocking_call);

// Whether a report in the worker's output is about this finding.
bool rf_ended_the_worker(const rf_record *record, const rf_finding *finding);
// Where a sanitizer's report, or a failed assertion's line, starts in a worker's output; or NULL.
const char *rf_find_report(const char *output);

#endif
