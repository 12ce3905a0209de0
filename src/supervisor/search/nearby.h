// Schedules that differ from a case's as an edit to the code would make them.
#ifndef RIFFLE_SUPERVISOR_SEARCH_NEARBY_H
#define RIFFLE_SUPERVISOR_SEARCH_NEARBY_H

#include "supervisor/search/shrink.h"

// Tries up to `runs` of them, always the same ones. On true, the caller frees `witness->found`.
bool rf_search_nearby(rf_oracle *oracle, const rf_case *centre, uint64_t runs, rf_witness *witness);

#endif
