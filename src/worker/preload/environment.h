// The variables by which a process is made a worker. The program itself never sees them.
#ifndef RIFFLE_WORKER_PRELOAD_ENVIRONMENT_H
#define RIFFLE_WORKER_PRELOAD_ENVIRONMENT_H

#include <stdbool.h>

bool rf_is_meant_as_worker(void);
// Leaves the user's own LD_PRELOAD, so that the processes which the program starts run natively.
void rf_restore_environment(void);
// `given`, with the runtime put back in. It is never freed.
char **rf_worker_environment(char *const *given);

#endif
