// A fork has all of its parent's memory, but only one of its threads. The others were waiting for
// their turn, so each can be made again on its old stack, with its old thread-local storage.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_REVIVAL_H
#define RIFFLE_WORKER_SCHED_BACKEND_REVIVAL_H

#include <sys/types.h>
#include <ucontext.h>

#include "worker/sched/core.h"

// It lies on the waiting thread's stack.
typedef struct {
  ucontext_t context;  // for the thread to fill in; a revived one comes back there
  volatile bool is_revived;
  pid_t *id;  // where the C library keeps the kernel's
  void *storage;
  char name[16];
} rf_parking;

void rf_park(const rf_thread *self, rf_parking *parking);
// These are of every live thread but the first. The fork must be one that glibc does not tidy up.
bool rf_can_revive_threads(void);
bool rf_revive_threads(void);

#endif
