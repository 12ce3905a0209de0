// A run of one test of a suite. Criterion and pytest ask which test that is only once they have
// started, so one late server makes the runs of them all: see late.h and frameworks/.
#ifndef RIFFLE_WORKER_PRELOAD_TEST_H
#define RIFFLE_WORKER_PRELOAD_TEST_H

#include "worker/harness/run.h"

// ---- in a server

// Whether it stopped after its run had chosen a test, and the job is for another.
bool rf_has_chosen_another_test(void);
// Since the last call.
bool rf_has_test_changed(void);
// Whether the run is a test's, and has exited, or aborted after its framework told of a failure.
bool rf_test_has_own_verdict(int status);
rf_record_state rf_judge_test_run(const rf_run_plan *plan, int status);

// ---- in a run

// A framework's start-up is not what is tested.
void rf_hold_faults_until_chosen(void);

#endif
