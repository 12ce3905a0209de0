// A case that passes may only have lost its fit. This looks for its failure again: at its anchors,
// then near its schedule, then in any schedule of its scenario.
#ifndef RIFFLE_SUPERVISOR_SEARCH_RECOVER_H
#define RIFFLE_SUPERVISOR_SEARCH_RECOVER_H

#include "supervisor/executor.h"

typedef struct {
  bool has_failed;
  rf_witness witness;  // of a traced run, for the caller to free
  uint64_t anchor_runs;
  uint64_t searched;  // schedules, after those
  char unjudged[RF_MESSAGE_SIZE];
} rf_recovery;

// `runs` may be RF_NO_RUN_LIMIT for the usual number. With `shrinks`, what a search finds is made
// smaller, since a random schedule is hard to read.
rf_recovery rf_recover(rf_executor *executor, const rf_case *recorded, uint64_t runs, bool shrinks);

#endif
