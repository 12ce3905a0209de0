#ifndef RIFFLE_DRIVE_SPAWN_H
#define RIFFLE_DRIVE_SPAWN_H

#include "drive/child.h"

// Starts a worker in a process group of its own, so that Ctrl-C reaches only the supervisor. It
// dies with the supervisor. Gives -1 on failure.
pid_t rf_spawn_worker(const rf_launch *launch, int socket, int memory, int output);

// llvm-symbolizer's path, or NULL.
const char *rf_symbolizer(void);

#endif
