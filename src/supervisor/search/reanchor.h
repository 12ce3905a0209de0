// Fitting a case's schedule to code that has changed, by the anchors of its decisions.
#ifndef RIFFLE_SUPERVISOR_SEARCH_REANCHOR_H
#define RIFFLE_SUPERVISOR_SEARCH_REANCHOR_H

#include "supervisor/executor.h"

// Gives a loose copy of `recorded` whose decisions fall where their anchors now are, for the caller
// to free. It stops at the first run with a finding. `*last` is of the last run, and counts them
// all.
rf_case rf_reanchor(rf_executor *executor, const rf_case *recorded, double deadline_s,
                    rf_evidence *last);

#endif
