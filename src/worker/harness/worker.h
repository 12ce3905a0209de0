// A worker's side of the protocol in protocol/job.h.
#ifndef RIFFLE_WORKER_HARNESS_WORKER_H
#define RIFFLE_WORKER_HARNESS_WORKER_H

#include <stdbool.h>

// Maps the shared memory and returns true if a supervisor started this process.
bool rf_worker_attach(void);

// Serves jobs, and returns only when one is for libFuzzer.
void rf_worker_serve(void (*test)(void));

// Tells the supervisor that the job is done. It exits if the run left the process unusable.
void rf_worker_answer(void);
// The same, from a job that another process left in the middle of a run. That run is made again.
void rf_worker_take_over_job(void (*test)(void));

#endif
