// What a search has really put the command through.
#ifndef RIFFLE_SUPERVISOR_CLIENT_COVERAGE_H
#define RIFFLE_SUPERVISOR_CLIENT_COVERAGE_H

#include "supervisor/client/run.h"
#include "supervisor/outcome.h"

// Counts, in the result's reaches, each fault that was served and each shape of the payload.
void rf_coverage_add(rf_outcome *outcome, const rf_client_run *run,
                     const rf_client_settings *settings);

#endif
