// A run's process: how it ends, and what becomes of the processes that it starts.
#ifndef RIFFLE_PROGRAM_RUNTIME_PROCESS_H
#define RIFFLE_PROGRAM_RUNTIME_PROCESS_H

// Once, in the server.
void rf_process_set_up(void);
// In each run's process, before the program starts.
void rf_process_begin_run(void);

#endif
