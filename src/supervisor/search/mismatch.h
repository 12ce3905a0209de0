// How the run of a case differs from the one that recorded it.
#ifndef RIFFLE_SUPERVISOR_SEARCH_MISMATCH_H
#define RIFFLE_SUPERVISOR_SEARCH_MISMATCH_H

#include <jansson.h>

#include "supervisor/process/runner.h"

// The step at which the run left the case's course, or 0. A run that a finding stopped sooner, on
// course, has not diverged.
uint32_t rf_divergence(const rf_record *record, const rf_case *replayed);

// After the runner has run the case: a JSON array with a phrase for each difference in target,
// commit, sanitizer, subject and draws.
json_t *rf_mismatches(const rf_runner *runner, const rf_case *replayed);

// Says which of the case's draws the run could not make, for the caller to free; or NULL.
char *rf_first_lost_draw(const rf_record *record, const rf_case *replayed);

#endif
