// Cases on disk, and the command that replays one.
#ifndef RIFFLE_SUPERVISOR_SEARCH_CASE_FILE_H
#define RIFFLE_SUPERVISOR_SEARCH_CASE_FILE_H

#include "supervisor/process/target.h"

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
char *rf_command_to_replay(const rf_target *target, const char *case_path);

// A file to replay: a case, or else the raw bytes of a libFuzzer input.
typedef struct {
  bool is_raw;
  bool is_mutant;  // a case that libFuzzer has altered, and that says nothing true of its past
  rf_case parsed;
  char *bytes;
  size_t size;
} rf_loaded;

// Complains and returns false if the file is unreadable or a damaged case.
bool rf_load(const char *path, rf_loaded *loaded);
// The same for a `chosen` target, which may be a parser that takes any bytes.
bool rf_load_for(const char *path, const rf_target *chosen, rf_loaded *loaded);
void rf_loaded_free(rf_loaded *loaded);

// `chosen` if it is not NULL; or else the case's own target; or for a raw input, the one that its
// folder is named after. Complains and gives NULL if there is none.
const rf_target *rf_target_of(const char *path, const rf_loaded *loaded, const rf_target *chosen);

#endif
