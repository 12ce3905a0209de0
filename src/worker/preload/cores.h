// The cores that the program is shown, and its threads' choice among them, which binds nothing.
#ifndef RIFFLE_WORKER_PRELOAD_CORES_H
#define RIFFLE_WORKER_PRELOAD_CORES_H

#include <sched.h>

#include "worker/sched/core.h"

// See rf_process_hooks.
int rf_check_cores(const pthread_attr_t *attributes);
void rf_inherit_cores(const rf_thread *created, const pthread_attr_t *attributes);
// The calling thread's choice, or NULL if it has made none.
const cpu_set_t *rf_chosen_cores(void);
// Answers as the system call sched_getaffinity does.
long rf_read_cores_as_kernel(pid_t task, size_t size, cpu_set_t *cores);

#endif
