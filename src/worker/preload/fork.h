#ifndef RIFFLE_WORKER_PRELOAD_FORK_H
#define RIFFLE_WORKER_PRELOAD_FORK_H

// From now on rf_execute makes each run in a child process, which the test never returns from.
// So whatever a policy must carry from one run to the next has to be in shared memory.
void rf_fork_each_run(void);

#endif
