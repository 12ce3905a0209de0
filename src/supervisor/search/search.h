// Searching one target for findings, with as many workers as the options ask for.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SEARCH_H
#define RIFFLE_SUPERVISOR_SEARCH_SEARCH_H

#include "supervisor/options.h"
#include "supervisor/result.h"

// Shares the options' time and runs among the target's sanitizers. One of the two must be given.
// Findings are saved and printed as they come. The caller frees `*result`.
void rf_search(const rf_target *target, rf_job_kind kind, const rf_options *options,
               rf_result *result);

#endif
