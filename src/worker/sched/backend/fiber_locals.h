// Fibers share one thread's local state. The back end keeps errno, the C++ runtime's and most
// libraries' for each fiber (see fiber_storage.h); code that has any other must run on real
// threads.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_FIBER_LOCALS_H
#define RIFFLE_WORKER_SCHED_BACKEND_FIBER_LOCALS_H

#include "worker/sched/core.h"

// Such other state that the process is known to have, in words; or NULL. What is not known
// beforehand abandons the run that uses it.
const char *rf_thread_local_state(void);
// Set by dlclose.
extern bool rf_has_closed_library;
// Whether a module, by its id for __tls_get_addr, is the C++ runtime.
bool rf_is_cxx_runtime(size_t module);

#endif
