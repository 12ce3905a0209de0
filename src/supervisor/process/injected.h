// Saying which faults a search injected, and what it could not compare.
#ifndef RIFFLE_SUPERVISOR_PROCESS_INJECTED_H
#define RIFFLE_SUPERVISOR_PROCESS_INJECTED_H

#include "supervisor/outcome.h"

// Prints it, and adds it to the outcome's JSON. Faults that were asked for and never injected leave
// the outcome unjudged.
void rf_describe_faults(rf_outcome *outcome, const rf_terms *terms);

#endif
