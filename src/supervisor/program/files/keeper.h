// The keeper gives each run of a whole program its own view of the files, and leaves the real ones
// as they are. A seccomp filter stops the worker, and all that it starts, at each system call that
// names a path or could change a file through a read-only descriptor. The keeper lets the kernel
// make a look-up that no change of the run's touches, and makes the other calls itself, on the
// view. If it dies, they all fail.
//
// It runs in the worker's guard: only an ancestor is sure to be let into a process's memory.
//
//   filter, calls     which calls are stopped, and who handles each
//   call              the stopped call and its process
//   view, scratch     the names in memory, and the files on disk
//   walk              from a path to what it names
//   copy, readers     the first change to a real file
//   handlers.h        the calls themselves
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_KEEPER_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_KEEPER_H

#include <sys/types.h>

#include "supervisor/program/files/view.h"

// A format for why a search cannot go on, which takes the cause.
#define RF_CANNOT_ISOLATE \
  "cannot keep the program's files apart: %s. With --real-files, runs change the real ones"

typedef struct {
  char *path;
  rf_change change;
} rf_changed_path;

typedef struct {
  rf_changed_path *items;
  size_t count;
} rf_changes;

typedef struct {
  // For its owner to set.
  int left_file;           // takes what a run left, as left_files.h says; or -1
  uint64_t *progress;      // moves while a long copy holds up the run; or NULL
  bool spares_worker;      // which is a debugger, and sees the real files itself
  bool *child_has_thread;  // or NULL, which spares each new thread a stop

  char *scratch;
  int lock, listener, handover[2];
  pid_t worker, fork_server;
  rf_view view;
  rf_file_id scratch_parent;
  char refusal[200];   // why the run cannot be judged, or ""
  bool is_mere_doubt;  // that holds only if the run fails
  mode_t umask;
  bool has_seen_umask, has_seen_new_user;
  pid_t *callers;  // the threads that were heard from in this run
  size_t caller_count;
  pid_t *helpers;  // the processes that made its blocking calls
  size_t helper_count;
  uint64_t next_id;
  bool has_lost_a_call;  // a signal took it back before the keeper had it
  rf_changes listed;
} rf_keeper;

// Why files cannot be kept apart on this machine, for the caller to free; or NULL.
char *rf_keeper_obstacle(void);

// The supervisor prepares, and forks a guard, which forks the worker. False and errno on failure.
bool rf_keeper_prepare(rf_keeper *keeper);
// Then the supervisor lets go. It gets the scratch folder's path to free.
char *rf_keeper_release(rf_keeper *keeper);
// The worker puts itself under the filter. False and errno on failure.
bool rf_keeper_submit(rf_keeper *keeper);

// The guard begins, serves whenever `listener` can be read, and ends when the worker's processes
// have. To end removes the scratch folder.
void rf_keeper_begin(rf_keeper *keeper, pid_t worker);
void rf_keeper_serve(rf_keeper *keeper);
void rf_keeper_end(rf_keeper *keeper);

#endif
