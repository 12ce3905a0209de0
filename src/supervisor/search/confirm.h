// Making sure that a finding comes again.
#ifndef RIFFLE_SUPERVISOR_SEARCH_CONFIRM_H
#define RIFFLE_SUPERVISOR_SEARCH_CONFIRM_H

#include "supervisor/executor.h"

// How often to run a case before saying that it passes. A second run is past any lazy set-up that
// only this scenario reaches, and TSan may miss a race that it saw before.
static inline int rf_tries_to_show(const rf_case *recorded) {
  return rf_rule_is(recorded->rule, RF_MISSABLE) ? 20 : 2;
}

// Follows its schedule strictly until a run agrees with it, and leaves `*witness` as the last
// failing run made it. If the last run could not be judged, `unjudged` says why.
bool rf_confirm(rf_executor *executor, rf_witness *witness, char unjudged[RF_MESSAGE_SIZE]);

// Repeats its scenario, and counts the failures. One of them, if any, becomes `*witness`.
void rf_measure(rf_executor *executor, rf_witness *witness, uint32_t repeats);

#endif
