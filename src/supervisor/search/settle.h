// What happens to a new finding: it is shrunk, confirmed on real threads, saved and shown.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SETTLE_H
#define RIFFLE_SUPERVISOR_SEARCH_SETTLE_H

#include "supervisor/process/runner.h"
#include "supervisor/search/show.h"

// TSan remembers only a few accesses to each word, so it may miss a race that it saw before.
enum { RF_RACE_REPLAYS = 20 };

// A finding in a child's last run.
typedef struct {
  const rf_child *child;
  const rf_launch *launch;
  const rf_finding *finding;
  uint64_t run;
  double seconds;
  const char *source;  // the file that the run came from, or NULL
  const char *stem;    // for `riffle shrink`: where the case goes, in place of the result folder
} rf_sighting;

typedef enum {
  RF_SETTLED,           // the result has the finding
  RF_ONLY_ON_FIBERS,    // real threads do not show it: carry on with them
  RF_NOT_REPRODUCIBLE,  // the result says why riffle cannot judge
} rf_settlement;

rf_settlement rf_settle(const rf_sighting *sighting, const rf_options *options, rf_result *result);

// Replays the case with a trace on real threads until a run agrees with it, and leaves `*found` as
// the last failing run made it. Gives the finding in the runner's record, or NULL if none agreed.
const rf_finding *rf_confirm(rf_runner *runner, rf_case *found);

#endif
