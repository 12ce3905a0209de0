// A run that counts: executed, checked for leaks, now and then repeated on real threads, tallied.
#ifndef RIFFLE_WORKER_HARNESS_TRIAL_H
#define RIFFLE_WORKER_HARNESS_TRIAL_H

#include "worker/harness/run.h"

// One run of the simplest scenario, so that hand-written lazy set-up does not shift later
// schedules. If it ends the worker, it counts, and its record stands.
void rf_warm_up(void (*test)(void));

void rf_trial(const rf_run_plan *plan);

// The input for the next run of a search without feedback. It lasts until the next call.
rf_run_plan rf_plan_next_seeded(void (*test)(void));

// After a trial: counts the hits on known rules, and says whether the job should go on.
bool rf_job_goes_on(void);

// Whether the supervisor has had this finding, so that the worker only counts it.
bool rf_is_known(const rf_finding *finding);

#endif
