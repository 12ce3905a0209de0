// Watching and ending the processes that riffle started.
#ifndef RIFFLE_SUPERVISOR_PROCESS_PROCESSES_H
#define RIFFLE_SUPERVISOR_PROCESS_PROCESSES_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  double cpu_s;  // used so far
  bool busy;     // a thread is running, or waits for a CPU or a disk
} rf_group_activity;

rf_group_activity rf_read_group_activity(pid_t group);
// `states` are letters, as in proc(5).
bool rf_has_thread_in(pid_t process, const char *states);

// These are for a guard, which adopts every orphan below it. It has a group and a name of its
// own, so that what is aimed at riffle does not hit it too. This gives the signal mask that it had.
sigset_t rf_become_guard(const char *name);
// Waits for `child` to end, for SIGTERM, or for news on `socket`, which may be -1. It reaps
// orphans, but leaves `child` a zombie, so that its group's id stays ours.
void rf_await_child(pid_t child, int socket);
// The same, but it calls `serve` whenever `source` can be read, and waits on.
void rf_serve_child(pid_t child, int source, void (*serve)(void *context), void *context);
// Kills and reaps all, and gives `child`'s wait status, or -1.
int rf_end_descendants(pid_t child);

#endif
