// Waits that something outside the run may end: another process, or a signal handler.
#ifndef RIFFLE_WORKER_PRELOAD_OUTSIDE_H
#define RIFFLE_WORKER_PRELOAD_OUTSIDE_H

#include <stdbool.h>

// Wakes the threads that have had their answer. If `idle`, no thread can run; then, where an answer
// may yet come, real time passes before the virtual clock may jump or a deadlock be called.
void rf_listen_outside(bool idle);

#endif
