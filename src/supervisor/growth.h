// How a search's count of distinct interleavings grows: "growth" in its record, as pairs of seconds
// of search and the count by then. Samples thin out, so a search of hours has some fifty.
#ifndef RIFFLE_SUPERVISOR_GROWTH_H
#define RIFFLE_SUPERVISOR_GROWTH_H

#include "supervisor/outcome.h"

bool rf_growth_is_due(const rf_outcome *outcome, double seconds);
void rf_growth_add(rf_outcome *outcome, double seconds, const rf_sketch *seen);

#endif
