// One job of a suite's search. It takes tests from the board for a first look, and then shares what
// is left of the time among those of them that have schedules to try.
#ifndef RIFFLE_SUPERVISOR_SUITES_LANE_H
#define RIFFLE_SUPERVISOR_SUITES_LANE_H

#include <stdatomic.h>

#include "supervisor/options.h"
#include "supervisor/suites/suite.h"

// In memory that all lanes share.
typedef struct {
  atomic_size_t next;  // the first test that no lane has taken
  atomic_uint lanes;   // that are still at work
  _Atomic uint64_t runs;
} rf_board;

// For each piece of news it writes a JSON object to `channel`, with "text" to be shown, or a test's
// "index" and its final "result". The first lane alone takes the tests that are serial.
void rf_run_lane(const rf_tests *tests, const rf_options *options, rf_board *board, bool is_first,
                 int channel);

#endif
