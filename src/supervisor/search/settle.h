// What happens to a new finding: it is shrunk, confirmed, saved and shown.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SETTLE_H
#define RIFFLE_SUPERVISOR_SEARCH_SETTLE_H

#include "supervisor/executor.h"
#include "supervisor/search/output.h"

typedef struct {
  const rf_witness *witness;
  uint64_t run;
  double seconds;
  const char *source;  // the file that the run came from, or NULL
  const char *stem;    // for `riffle shrink`: where the case goes, in place of the result folder
  double shrink_s;     // negative for the default
} rf_sighting;

typedef enum {
  RF_SETTLED,           // the outcome has the finding
  RF_DISMISSED,         // it was doubtful, and did not come again
  RF_ONLY_BY_SHORTCUT,  // strict runs do not show it, so the executor takes no more shortcuts
  RF_NOT_REPRODUCIBLE,  // the outcome says why riffle cannot judge
} rf_settlement;

rf_settlement rf_settle(rf_executor *executor, const rf_sighting *sighting, const rf_output *output,
                        rf_outcome *outcome);

#endif
