// Waiting for a signal, while other threads run.
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_WAITS_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_WAITS_H

#include "worker/sched/core.h"

// The kernel now keeps this signal for `target`, or with NULL for any thread.
void rf_wake_signal_waiters_for(const rf_thread *target, int number);
// For those that another process has sent. Gives whether it woke any.
bool rf_wake_signal_waiters(void);
// Whether the thread is in a wait that this signal would end.
bool rf_awaits_signal(const rf_thread *thread, int number);
// Whether a signal from a child could end some thread's wait.
bool rf_awaits_childs_signal(void);

#endif
