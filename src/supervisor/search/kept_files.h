// A failing run's files, beside its case.
#ifndef RIFFLE_SUPERVISOR_SEARCH_KEPT_FILES_H
#define RIFFLE_SUPERVISOR_SEARCH_KEPT_FILES_H

#include "supervisor/left_files.h"
#include "supervisor/outcome.h"

// Saves them under their full paths in STEM.files, or in a free name like it, and adds that and
// the list of changes to the finding's JSON.
void rf_keep_files(const rf_left_files *files, rf_reported *reported);

// Says what the run changed, and where that is kept if it is.
void rf_say_files(const rf_left_files *files, const rf_reported *reported);

#endif
