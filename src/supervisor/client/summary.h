// The end of a client's search: what it met, what led to each finding, and what was not judged.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SUMMARY_H
#define RIFFLE_SUPERVISOR_CLIENT_SUMMARY_H

#include "supervisor/client/run.h"
#include "supervisor/outcome.h"

// Notes, for the JSON too, its unknown requests and the lone fault behind its findings.
void rf_summary_add(rf_outcome *outcome, const rf_client_run *run);
// Prints it, and adds the rules that were not judged to the JSON.
void rf_summary_show(rf_outcome *outcome, const rf_client_settings *settings);

#endif
