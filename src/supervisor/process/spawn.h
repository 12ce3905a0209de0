#ifndef RIFFLE_SUPERVISOR_PROCESS_SPAWN_H
#define RIFFLE_SUPERVISOR_PROCESS_SPAWN_H

#include "supervisor/process/child.h"

// Starts a worker in a process group of its own, so that Ctrl-C reaches only the supervisor. Gives
// the process to wait for, which SIGTERM ends with the worker and all that it started; or -1.
// It sets the child's `worker` and `scratch`.
pid_t rf_spawn_worker(const rf_launch *launch, int socket, rf_child *child);

// llvm-symbolizer's path, or NULL.
const char *rf_symbolizer(void);

#endif
