// A case that passes may only have lost its fit. This looks for its failure again: at its anchors,
// then near its schedule, then in any schedule of its scenario.
#ifndef RIFFLE_SUPERVISOR_SEARCH_RECOVER_H
#define RIFFLE_SUPERVISOR_SEARCH_RECOVER_H

#include "supervisor/options.h"
#include "supervisor/process/runner.h"

typedef struct {
  const rf_finding *finding;  // in the runner's record, of a traced run; or NULL
  uint64_t anchor_runs;
  uint64_t searched;  // schedules, after those
  char unjudged[RF_MESSAGE_SIZE];
} rf_recovery;

// With `shrinks`, what a search finds is made smaller, since a random schedule is hard to read.
rf_recovery rf_recover(rf_runner *runner, const rf_case *recorded, const rf_options *options,
                       bool shrinks);

#endif
