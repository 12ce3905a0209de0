// Fibers share one thread's local state, so code that has any must run on real threads. errno and
// the C++ runtime's are the exceptions: the back end keeps those for each fiber.
#ifndef RIFFLE_SCHED_BACKEND_FIBER_LOCALS_H
#define RIFFLE_SCHED_BACKEND_FIBER_LOCALS_H

// The thread-local state that the process is known to have, in words; or NULL. A use of any other
// abandons the run that makes it.
const char *rf_thread_local_state(void);

#endif
