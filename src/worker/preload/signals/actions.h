// The program's handlers. The kernel calls one of riffle's in place of each.
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_ACTIONS_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_ACTIONS_H

#include <signal.h>
#include <stdbool.h>

bool rf_is_handled(int number);
bool rf_restarts_calls(int number);
// How many handlers the calling thread has run.
unsigned rf_handlers_run(void);

// From now on this signal is never blocked, and goes to `handle` first, whatever the program asks.
// That gives false for one that is the program's.
void rf_reserve_signal(int number, bool (*handle)(ucontext_t *context));
// That signal, or 0.
int rf_reserved_signal(void);

#endif
