// A run's process: how it ends, and what becomes of the processes that it starts.
#ifndef RIFFLE_PROGRAM_RUNTIME_PROCESS_H
#define RIFFLE_PROGRAM_RUNTIME_PROCESS_H

#include <stdbool.h>

// Once, in the server.
void rf_process_set_up(void);
// In each run's process, before the program starts.
void rf_process_begin_run(void);
// False in the server, and in any child of the program.
bool rf_is_runs_process(void);

#endif
