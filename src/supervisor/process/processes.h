// Watching and ending the processes that riffle started.
#ifndef RIFFLE_SUPERVISOR_PROCESS_PROCESSES_H
#define RIFFLE_SUPERVISOR_PROCESS_PROCESSES_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  double cpu_s;  // used so far
  bool busy;     // a thread is running, or waits for a CPU or a disk
} rf_group_activity;

rf_group_activity rf_read_group_activity(pid_t group);

// These two are for a subreaper. The first reaps orphans, but leaves `child` a zombie, so that its
// group's id stays ours. The second kills and reaps all, and gives `child`'s wait status, or -1.
bool rf_child_has_ended(pid_t child);
int rf_end_descendants(pid_t child);

void rf_close_from(int first);

#endif
