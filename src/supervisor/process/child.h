// A worker process, as the supervisor sees it.
#ifndef RIFFLE_SUPERVISOR_PROCESS_CHILD_H
#define RIFFLE_SUPERVISOR_PROCESS_CHILD_H

#include "protocol/job.h"
#include "supervisor/process/target.h"
#include "supervisor/process/watchdog.h"

enum { RF_MAX_JOBS = 256 };

typedef struct {
  const rf_target *target;
  rf_sanitizer sanitizer;
  bool symbolize;          // a sanitizer's report names lines, which takes tenths of a second
  char *const *arguments;  // for libFuzzer, ended by NULL; or NULL
  const char *gdb;         // its path, to run the worker under it; or NULL
} rf_launch;

typedef struct {
  rf_shared *shared;  // it outlasts each process, and so does the tally in it
  pid_t pid;          // of the worker's guard; 0 while there is no process
  pid_t worker;
  bool busy;
  long peak_kb;  // the most memory that any of its ended processes held
  char *output;  // the end of what was printed, once the process or its run has died; or NULL

  int memory, socket, output_file;
  int left_file;  // the files that a program's last traced run left, packed; or -1
  char *scratch;  // the folder of the process's keeper, or NULL
  uint64_t progress_at_start;
  rf_watchdog watchdog;
  double ticked_at_s;
} rf_child;

void rf_child_open(rf_child *child);
void rf_child_close(rf_child *child);

// Hands over the job in `shared`, first starting a process as `launch` says if there is none.
void rf_child_submit(rf_child *child, const rf_launch *launch);

// Waits one watchdog tick at most for a busy child to finish its job, and returns it or NULL. Its
// record is then in a final state: a crash, a sanitizer's report or a hang has become a finding.
rf_child *rf_children_wait(rf_child *children, size_t count);

// Ends the process, if there is one.
void rf_child_kill(rf_child *child);

// The same, but first hears a job that has just ended, so that its record is final.
void rf_child_stop(rf_child *child);

// Puts a case's scenario and schedule in `shared`.
void rf_child_give(rf_child *child, const rf_case *given);

#endif
