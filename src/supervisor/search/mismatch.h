// How the run of a case differs from the one that recorded it.
#ifndef RIFFLE_SUPERVISOR_SEARCH_MISMATCH_H
#define RIFFLE_SUPERVISOR_SEARCH_MISMATCH_H

#include <jansson.h>

#include "protocol/case.h"

// A JSON array with a phrase for each difference in target, commit, sanitizer, subject and draws.
json_t *rf_mismatches(const rf_case *ran, const rf_case *replayed);

// Whether it is the scenario's. The scheduler makes its own draws only in a run that needs them.
bool rf_is_own_draw(const rf_named_draw *draw);
// Says which of the case's own draws the run could not make, for the caller to free; or NULL.
char *rf_first_lost_draw(const rf_case *ran, const rf_case *replayed);

const rf_named_draw *rf_find_draw(const rf_named_draw *draws, uint32_t count, const char *name);

#endif
