// Where a finding is. That and its rule tell it from others.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_LOCATE_H
#define RIFFLE_SUPERVISOR_TIMELINE_LOCATE_H

#include "supervisor/timeline/symbols.h"

// `report` is a sanitizer's or NULL. A finding that is RF_PLACED_AT_WAIT needs a traced run.
rf_place rf_locate(const rf_symbols *symbols, const rf_sched_log *log, const rf_finding *finding,
                   const char *report);

// A sanitizer's summary names the top frame, whoever's it is. This names `place` instead.
void rf_reword_summary(char message[RF_MESSAGE_SIZE], const rf_place *place);

#endif
