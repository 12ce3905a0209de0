// Hashes of the subject's state, which leave out the scheduler's own.
#ifndef RIFFLE_WORKER_SCHED_FINGERPRINT_H
#define RIFFLE_WORKER_SCHED_FINGERPRINT_H

#include "worker/sched/core.h"

// Both are for the running thread at its point, and give 0 if the state cannot be read.

// Its frames and registers, from the call that made the point outwards.
uint64_t rf_fingerprint_thread(const rf_thread *self);
// All writable memory but the threads' stacks. A sanitizer's records are left out only with
// `narrowly`, which keeps to global variables and the heap's small blocks.
uint64_t rf_fingerprint_memory(bool narrowly);

#endif
