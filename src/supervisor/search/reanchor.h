// Fitting a case's schedule to code that has changed, by the anchors of its decisions.
#ifndef RIFFLE_SUPERVISOR_SEARCH_REANCHOR_H
#define RIFFLE_SUPERVISOR_SEARCH_REANCHOR_H

#include "supervisor/process/runner.h"

// Gives a loose copy of `recorded` whose decisions fall where their anchors now are, for the caller
// to free. It stops at the first run with a finding, which is then in the runner's record. The
// runner must trace.
rf_case rf_reanchor(rf_runner *runner, const rf_case *recorded);

#endif
