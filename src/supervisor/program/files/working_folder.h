// The keeper cannot make another process change its folder, and the kernel cannot find one that
// the run made. So the keeper marks the process as being there, and starts its paths from there.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_WORKING_FOLDER_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_WORKING_FOLDER_H

#include <sys/types.h>

#include "supervisor/program/files/view.h"

// The folder that the thread is marked as being in, or NULL if the kernel knows where it is.
rf_node *rf_moved_to(const rf_view *view, pid_t thread);

#endif
