// Waiting for a child process, while other threads run.
#ifndef RIFFLE_WORKER_PRELOAD_WAITS_H
#define RIFFLE_WORKER_PRELOAD_WAITS_H

#include <stdbool.h>

bool rf_has_child_waiters(void);
// Those whose child is ready. Gives whether there were any.
bool rf_wake_child_waiters(void);

#endif
