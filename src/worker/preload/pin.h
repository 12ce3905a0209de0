// Keeping the server and its runs on one core, where forks and hand-offs are fastest.
#ifndef RIFFLE_WORKER_PRELOAD_PIN_H
#define RIFFLE_WORKER_PRELOAD_PIN_H

#include <sched.h>

void rf_pin_set_up(void);
// Round the server's fork of each run.
void rf_pin_before_fork(void);
void rf_pin_after_fork(void);

// How many cores the process could use before it was pinned.
unsigned rf_count_real_cores(void);
// Gives the calling thread the cores and policy that a process which it starts should inherit. If
// the program has `chosen` among the cores that it is shown, they stand for real ones in order.
// The result is for rf_pin_again.
int rf_unpin(const cpu_set_t *chosen);
void rf_pin_again(int core);

#endif
