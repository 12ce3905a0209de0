// Reading a file to replay, and finding its target.
#ifndef RIFFLE_SUPERVISOR_CLI_LOAD_H
#define RIFFLE_SUPERVISOR_CLI_LOAD_H

#include "supervisor/process/target.h"
#include "supervisor/search/replay.h"

// Complains and returns false if the file is unreadable or a damaged case. `chosen` may be NULL, or
// a parser that takes any bytes. The caller frees `loaded->parsed`.
bool rf_load(const char *path, const rf_target *chosen, rf_loaded *loaded);

// `chosen` if it is not NULL; or else the case's own target; or for a raw input, the one that its
// folder is named after. Complains and gives NULL if there is none.
const rf_target *rf_target_of(const rf_loaded *loaded, const rf_target *chosen);

#endif
