// Signals as scheduled events. The kernel still keeps handlers, masks and blocked signals. One
// that a waiting thread is to handle is held here, and raised by that thread on its next turn.
//   actions    the program's handlers, each behind one of riffle's
//   masks      which thread blocks what
//   delivery   sending, holding and raising
//   waits      pause, sigwait and their like
//   alarms     timers, in virtual time
//   injected   --signal
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_DELIVERY_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_DELIVERY_H

#include <signal.h>

#include "worker/sched/core.h"

// As from this process.
siginfo_t rf_own_signal(int number, int code);
// The thread that the kernel would pick, or NULL if all block the signal.
rf_thread *rf_signal_taker(int number);
// Neither is a point. With no thread it is for the process.
void rf_send_signal(rf_thread *target, const siginfo_t *info);
// Runs the calling thread's handlers for all that is held for it.
void rf_raise_held_signals(rf_thread *self, const void *site);
// The thread that the kernel knows by this number, or NULL.
rf_thread *rf_thread_of_task(pid_t task);

// In front of each handler. False if the signal is from another process, and has been put by since
// its thread is not running the program's code. It may correct `info`.
bool rf_admit_signal(int number, siginfo_t *info);
void rf_defer_outside_signals(bool defers);
// Passes on those that were put by. Gives whether there were any.
bool rf_hear_outside_signals(void);

#endif
