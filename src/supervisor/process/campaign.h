// One build's search, by as many workers as were asked for. See `begin` and `next` in executor.h.
#ifndef RIFFLE_SUPERVISOR_PROCESS_CAMPAIGN_H
#define RIFFLE_SUPERVISOR_PROCESS_CAMPAIGN_H

#include "supervisor/executor.h"
#include "supervisor/process/child.h"
#include "supervisor/process/settings.h"

typedef struct rf_campaign rf_campaign;

rf_campaign *rf_campaign_begin(rf_executor *executor, const rf_launch *launch,
                               const rf_worker_settings *settings, const rf_budget *budget,
                               rf_outcome *outcome);
// It has freed the campaign when it gives NULL.
const rf_evidence *rf_campaign_next(rf_campaign *search, rf_outcome *outcome, bool is_ending);

#endif
