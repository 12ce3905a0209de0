// The way that each thread of a traced run took through the code: an anchor for its points and
// choices.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_ROUTE_H
#define RIFFLE_SUPERVISOR_TIMELINE_ROUTE_H

#include "protocol/case.h"
#include "supervisor/timeline/symbols.h"

typedef struct rf_route rf_route;

rf_route *rf_route_make(const rf_symbols *symbols, const rf_sched_log *log);
void rf_route_free(rf_route *route);

// Gives anchors to a case of the same run.
void rf_route_anchor(const rf_route *route, rf_case *anchored);

// The `point` at which the decision's thread was at `anchor`, or 0 if it never was.
uint32_t rf_route_point_at(const rf_route *route, const rf_decision *decision,
                           const rf_anchor *anchor);
// The thread that was started there, or RF_NO_THREAD.
uint16_t rf_route_thread_at(const rf_route *route, const rf_anchor *anchor);

#endif
