// Timer descriptors, on the virtual clock.
#ifndef RIFFLE_WORKER_PRELOAD_TIMERS_H
#define RIFFLE_WORKER_PRELOAD_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

// Makes those that are due readable. It gives the time when the next will be, or RF_NEVER.
uint64_t rf_expire_timers(void);
// The descriptor is about to be closed, and may be a timer.
void rf_forget_timer(int file);
// `file`, which may be a timer, has been duplicated. It passes on `copy`, which may be -1.
int rf_copy_timer(int file, int copy);
bool rf_is_timer(int file);

#endif
