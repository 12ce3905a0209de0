// What the shrinker will try next, for an executor whose runs are slow and can go side by side.
#ifndef RIFFLE_SUPERVISOR_SEARCH_FORESIGHT_H
#define RIFFLE_SUPERVISOR_SEARCH_FORESIGHT_H

#include "supervisor/search/shrink.h"

typedef struct {
  rf_case *cases;
  size_t count;
} rf_foresight;

// The candidates that follow `current` in shrinking `best`, as long as none of them fails.
rf_foresight rf_foresee(const rf_witness *best, const rf_case *current);
void rf_foresight_free(rf_foresight *foresight);

#endif
