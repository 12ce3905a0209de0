// A run's process: how it ends, and what becomes of the processes that it starts.
#ifndef RIFFLE_WORKER_PRELOAD_PROCESS_H
#define RIFFLE_WORKER_PRELOAD_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

// What a run's processes leave for each other and for the server, in memory that they share.
typedef struct {
  bool awaits_signal;    // one that it handles is on its way
  bool missed_signal;    // natively such a signal would have come by now
  pid_t has_hung_child;  // the run whose child waits for a lock that nobody can unlock
} rf_notes;

extern rf_notes *rf_run_notes;

// Once, in the server.
void rf_process_set_up(void);
// In each run's process, before the program starts.
void rf_process_begin_run(void);
// False in the server, and in any child of the program.
bool rf_is_runs_process(void);
// A child is being started, and the model's locks would not keep it out.
void rf_refuse_shared_locks(void);
// Makes a finding of it, if a forked child has hung.
void rf_report_hung_child(void);

#endif
