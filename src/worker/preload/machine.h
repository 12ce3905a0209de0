// The machine that the program is shown: the job's, or else this one as the worker found it.
#ifndef RIFFLE_WORKER_PRELOAD_MACHINE_H
#define RIFFLE_WORKER_PRELOAD_MACHINE_H

// Once, in the server.
void rf_machine_set_up(void);
// In the server, before each run. It tells the supervisor what the run will see.
void rf_show_machine(void);
// In a child of the program, which sees the real machine.
void rf_show_real_machine(void);
// How many cores to show, numbered from 0; or 0, to leave the answer to the system.
unsigned rf_shown_cores(void);

#endif
