// What /proc says about the processes that riffle started.
#ifndef RIFFLE_CLIENT_PROCESSES_H
#define RIFFLE_CLIENT_PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  double cpu_s;  // used so far
  bool busy;     // a thread is running, or waits for a CPU or a disk
} rf_group_activity;

rf_group_activity rf_read_group_activity(pid_t group);

// Sends SIGKILL to each child of this process. An id cannot be reused before its parent reaps it.
void rf_kill_own_children(void);

#endif
