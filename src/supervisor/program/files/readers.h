// Whoever opened a real file before it was copied would go on reading the old bytes.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_READERS_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_READERS_H

#include "supervisor/program/files/call.h"

// Makes the caller's read-only descriptors of the file lead to its copy. False and errno if not.
bool rf_move_readers(const rf_call *call, rf_file_id real, const char *copy);

// Whether a process of the run has such a descriptor, or a shared mapping of the file.
bool rf_has_reader(const rf_call *call, rf_file_id real);

#endif
