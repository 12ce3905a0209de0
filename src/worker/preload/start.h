// The runtime that `riffle run` preloads. It turns the program into a worker just before its own
// constructors and `main` would run, or sooner if a library starts a thread as it is loaded. The
// worker serves on a stack of its own, and its test is the rest of the program.
#ifndef RIFFLE_WORKER_PRELOAD_START_H
#define RIFFLE_WORKER_PRELOAD_START_H

// The calling thread, which is the program's first, stops and serves the job that is under way. It
// returns in each run's process.
void rf_serve_from_here(void);
// In a server: begins the job again, with the run that was under way.
__attribute__((noreturn)) void rf_serve_anew(void);

#endif
