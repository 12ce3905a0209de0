// Adding a name to a folder of the view.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_NAMES_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_NAMES_H

#include "supervisor/program/files/walk.h"

// Makes a file at `host`, as a system call would. It may give a descriptor.
typedef int rf_maker(const char *host, const void *argument);

// Has `make` make the file for the name that `walk` came to, if that is free and its folder may be
// written. Gives what `make` does, -errno, or RF_PASS_ON.
long rf_add_name(const rf_call *call, const rf_walk *walk, rf_maker *make, const void *argument);

// Gives the scratch file an id in `folder` that is the same in every run.
void rf_name_inode(rf_view *view, const struct stat *scratch_file, const rf_node *folder);

#endif
