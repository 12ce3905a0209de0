// Signals are not scheduled: a timer's keeps real time while the run's sleeps take none, and no
// signal interrupts a wait. A run that goes wrong for want of one is refused, not called a failure.
#ifndef RIFFLE_WORKER_PRELOAD_ALARMS_H
#define RIFFLE_WORKER_PRELOAD_ALARMS_H

#include <stdint.h>

// No thread can run, and none will before `deadline_ns`, which may be RF_NEVER.
void rf_idle_past_alarms(uint64_t deadline_ns);

#endif
