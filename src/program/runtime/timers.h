// Timer descriptors, on the virtual clock.
#ifndef RIFFLE_PROGRAM_RUNTIME_TIMERS_H
#define RIFFLE_PROGRAM_RUNTIME_TIMERS_H

#include <stdint.h>

// Makes those that are due readable. It gives the time when the next will be, or RF_NEVER.
uint64_t rf_expire_timers(void);
// The descriptor is about to be closed, and may be a timer.
void rf_forget_timer(int file);
// The timer, if `file` is one, goes by the descriptor `copy` from now on.
void rf_move_timer(int file, int copy);

#endif
