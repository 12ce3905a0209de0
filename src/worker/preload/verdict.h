// Judging the output of a program that has exited as it should. Telling a lost error from a
// difference that any schedule could make takes other runs, which are made here too.
#ifndef RIFFLE_WORKER_PRELOAD_VERDICT_H
#define RIFFLE_WORKER_PRELOAD_VERDICT_H

#include "worker/harness/run.h"

// `output` holds the standard output of each run in turn. The record is left as that of this run,
// or of one with fewer faults that is as wrong. Gives its state.
rf_record_state rf_judge_output(const rf_run_plan *plan, int output);
// For a run that has become the server, which must make a reference of its own.
void rf_forget_reference(void);

// A finding of the last run, blamed on its fault if it had one. Gives the record's state.
__attribute__((format(printf, 2, 3))) rf_record_state rf_blame_run(const char *rule,
                                                                   const char *format, ...);
// The same, of a test that failed: with its framework's message, which names a line.
rf_record_state rf_blame_assertion(const char *message);
// The same, of a run that exited with this status. `message` is NULL for the usual one.
rf_record_state rf_blame_exit(int status, const char *message);

#endif
