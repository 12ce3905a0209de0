// A process between the supervisor and a worker. It inherits every orphan below it, and kills them
// all when the worker ends, when it gets SIGTERM, or when the supervisor dies in any way.
#ifndef RIFFLE_SUPERVISOR_PROCESS_WORKER_GUARD_H
#define RIFFLE_SUPERVISOR_PROCESS_WORKER_GUARD_H

#include <sys/types.h>

#include "supervisor/program/files/keeper.h"

// Like fork: 0 in the worker, and -1 on failure. The caller gets the guard's id, and the worker's
// in `*worker`. The guard ends last, with the worker's wait status. It runs `keeper`, which is
// prepared, unless that is NULL. With `shares_terminal` neither leaves the caller's process group.
pid_t rf_fork_guarded(rf_keeper *keeper, bool shares_terminal, pid_t *worker);

#endif
