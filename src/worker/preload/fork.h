#ifndef RIFFLE_WORKER_PRELOAD_FORK_H
#define RIFFLE_WORKER_PRELOAD_FORK_H

#include <stdbool.h>
#include <sys/types.h>

// From now on rf_execute makes each run in a child process, which the test never returns from.
// So whatever a policy must carry from one run to the next has to be in shared memory.
void rf_fork_each_run(void);

// For the server. It runs none of the program's handlers, and keeps its other threads' stacks.
pid_t rf_fork_unseen(void);

// A run's process keeps the worker's descriptors, in case it becomes the server.
bool rf_can_serve_from_run(void);
void rf_fork_from_run(void);
// Whether an exec leaves them open. False if the program has closed them.
bool rf_pass_on_workers_files(bool passes);
void rf_close_workers_files(void);

#endif
