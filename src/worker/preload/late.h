// Starting late. A start-up decides nothing, so runs can share one. A run that has had a long one
// stops there and becomes the fork server, in its parent's place. So does a run that replaces
// itself with another program. The parent waits, and gets the job back if a run is wanted that the
// new server cannot make. A case does not depend on where its run was forked.
#ifndef RIFFLE_WORKER_PRELOAD_LATE_H
#define RIFFLE_WORKER_PRELOAD_LATE_H

#include "worker/harness/run.h"

// ---- in a server

// Before the fork. It does not return if the run is for its parent to make.
void rf_prepare_late_start(const rf_run_plan *plan);
bool rf_is_late_server(void);
// After the run's process has ended. It does not return if that had become the server, or if the
// run did what a late start does not allow.
void rf_review_late_start(int status);
// The files cannot be put back as this server's runs must find them.
__attribute__((noreturn)) void rf_refuse_changed_files(void);
// In a new worker: whether a run has just replaced itself with this program.
bool rf_arrive_by_exec(void);
uint32_t rf_wrappers_passed(void);

// ---- in a run

void rf_resume_late_start(void);
bool rf_may_start_late(void);
// At the end of the start-up, and before each call that could fail or would leave the process unfit
// to fork.
void rf_consider_starting_late(void);
// However little has come since the last stop.
void rf_start_late_if_fit(void);

#endif
