// Cases on disk, and the command that replays one.
#ifndef RIFFLE_SUPERVISOR_SEARCH_CASE_FILE_H
#define RIFFLE_SUPERVISOR_SEARCH_CASE_FILE_H

#include "supervisor/executor.h"

// Saves it as STEM.case, or under a free name like it. Gives the path, for the caller to free. If
// it cannot be saved, it complains, prints the case so that it is not lost, and gives NULL.
char *rf_save_case_as(const rf_case *saved, const char *stem);
// The same, as OUT/TARGET/RULE.case.
char *rf_save_case(const rf_case *saved, const char *out);
// That name, less ".case". The caller frees it.
char *rf_case_stem(const rf_case *named, const char *out);
// The same for any path.
char *rf_without_extension(const char *path);

// A finding as it was before shrinking goes in STEM.original.case. Gives the path, or NULL.
char *rf_save_original(const rf_case *saved, const char *stem);
// Whether the file is such an original, with its shrunk case beside it.
bool rf_is_superseded(const char *path);

// The caller frees it.
char *rf_command_to_replay(const rf_executor *executor, const char *case_path);

#endif
