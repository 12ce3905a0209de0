// Searching a suite's tests, in a process for each job. Findings are shown as they come.
#ifndef RIFFLE_SUPERVISOR_SUITES_LANES_H
#define RIFFLE_SUPERVISOR_SUITES_LANES_H

#include "supervisor/options.h"
#include "supervisor/suites/suite.h"

// Gives an array with each test's result, as --json has it, in their order. It clears `*is_whole`
// if a lane died, or lost a record of the journal.
json_t *rf_search_tests(const rf_tests *tests, const rf_options *options, bool *is_whole);

#endif
