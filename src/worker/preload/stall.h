// Spin waits in code that was built without preemption, which reach no point of their own.
#ifndef RIFFLE_WORKER_PRELOAD_STALL_H
#define RIFFLE_WORKER_PRELOAD_STALL_H

// Once, in the server.
void rf_stall_set_up(void);
// In each run's process, before the program starts.
void rf_stall_begin_run(void);
void rf_stall_end_run(void);
// The program sets what a signal does. If it is the one that samples are taken by, they stop.
void rf_stall_give_up_signal(int number);

#endif
