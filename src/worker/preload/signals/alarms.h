// Timers that send signals keep virtual time. While any is set, a scheduled thread of riffle's own
// sleeps until it is due, so it fires early or late as any sleeper may. The kernel's timer gives
// the id and checks the arguments, and is never started.
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_ALARMS_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_ALARMS_H

// In a forked child, which inherits none.
void rf_forget_alarms(void);

#endif
