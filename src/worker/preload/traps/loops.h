// Busy loops. A thread that counts or works until another tells it to stop has no point at all, and
// its state never recurs as a bare spin's does. So a run that is stuck in one is made again, with
// one of the loop's instructions as a yield. A draw records which, so a replay needs no timer.
//
// A long computation looks the same. So a loop is on trial until a run passes with it, and is
// dropped if it makes too many laps. Loops are then sought only where the watchdog is about to end
// the run.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_LOOPS_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_LOOPS_H

#include "worker/harness/run.h"

// ---- in a server

void rf_prepare_loops(const rf_run_plan *plan);
// After a run's process has ended with this status: whether that run is to be made again.
bool rf_loops_have_changed(int status);

// ---- in a run

// As its start-up ends.
void rf_trap_loops(void);
// The running thread is at `code`, and has been busy for so long with no point of its own. It may
// end the process.
void rf_suspect_loop(const void *code, double busy_s);

#endif
