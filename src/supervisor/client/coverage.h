// What a search has really put the command through, and what it cannot judge.
#ifndef RIFFLE_SUPERVISOR_CLIENT_COVERAGE_H
#define RIFFLE_SUPERVISOR_CLIENT_COVERAGE_H

#include "supervisor/client/visit.h"
#include "supervisor/result.h"

// Counts, in the result's reaches, each fault that was served and each shape of the payload.
void rf_coverage_add(rf_result *result, const rf_visit *visit, const rf_client_settings *settings);
// Why no run could break the rule, or NULL if one could.
const char *rf_why_not_judged(const char *rule, const rf_client_settings *settings);
// Prints the end of a search, and adds the rules that it did not judge to the JSON.
void rf_coverage_summarise(rf_result *result, const rf_client_settings *settings);

#endif
