// What a run did to files. The supervisor's keeper holds each run's changes apart from the real
// files. With --real-files there is no keeper, and these do nothing.
#ifndef RIFFLE_WORKER_PRELOAD_CHANGES_H
#define RIFFLE_WORKER_PRELOAD_CHANGES_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "protocol/keeper.h"

// For a new fork server: its runs start with the changes so far.
void rf_files_keep_changes(void);
// Drops the last run's changes: until then the server sees them, and so does any process that it
// starts. False if they cannot be told from those that it keeps.
bool rf_files_begin_run(void);
bool rf_files_are_kept_apart(void);
// Gives up if the run did what the keeper cannot follow, whatever came of that.
void rf_files_end_run(bool is_traced, bool has_failed);

// After a run: each path that it left changed, absolute and in strcmp's order. FIFOs, sockets and
// coverage files are left out. `visit` may open the path.
void rf_each_changed_file(void (*visit)(const char *path, rf_change change, void *context),
                          void *context);

// Gives a file that the run made or changed the same device and inode in every run.
void rf_show_file_id(struct stat *status);
// The keeper connects a run's sockets for it, and so seems to be their peer.
bool rf_is_keeper(pid_t process);

#endif
