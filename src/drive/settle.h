// What happens to a new finding: it is confirmed on real threads, saved and shown.
#ifndef RIFFLE_DRIVE_SETTLE_H
#define RIFFLE_DRIVE_SETTLE_H

#include "drive/child.h"
#include "drive/options.h"
#include "drive/result.h"

// A finding in a child's last run.
typedef struct {
  const rf_child *child;
  const rf_launch *launch;
  const rf_finding *finding;
  uint64_t run;
  double seconds;
} rf_sighting;

typedef enum {
  RF_SETTLED,           // the result has the finding
  RF_ONLY_ON_FIBERS,    // real threads do not show it: carry on with them
  RF_NOT_REPRODUCIBLE,  // the result says why riffle cannot judge
} rf_settlement;

rf_settlement rf_settle(const rf_sighting *sighting, const rf_options *options, rf_result *result);

// Prints a finding. `origin` goes in brackets after the rule, and `output` is the worker's or NULL.
void rf_show_finding(const char *target, const rf_reported *reported, const char *origin,
                     const char *output);

#endif
