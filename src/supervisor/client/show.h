// A visit as a request log, a case and a finding.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SHOW_H
#define RIFFLE_SUPERVISOR_CLIENT_SHOW_H

#include "supervisor/client/crew.h"
#include "supervisor/result.h"

typedef struct {
  const rf_visit *visit;  // it broke `rule`
  const char *rule;
  uint32_t failures;  // of `repeats`
  uint32_t repeats;
} rf_client_failure;

// `sighting` stands in if no repeat broke the rule.
rf_client_failure rf_client_failure_of(const rf_repeats *repeats, const char *rule,
                                       const rf_visit *sighting);
rf_case rf_client_case(const rf_client *client, const rf_client_failure *failure);

// Prints it and completes `reported`, whose case has been saved if it could be. `origin` says
// where it came from.
void rf_client_show_failure(const rf_client *client, const rf_client_failure *failure,
                            rf_reported *reported, const char *origin);
// Prints why it could not be judged, with the command's own error text, and tells the result.
void rf_client_show_unjudged(const rf_visit *visit, rf_result *result);

#endif
