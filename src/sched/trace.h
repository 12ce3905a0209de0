#ifndef RIFFLE_SCHED_TRACE_H
#define RIFFLE_SCHED_TRACE_H

#include "sched/log.h"

// A new, blank entry, or NULL if the trace is full.
rf_trace_entry *rf_trace_append(rf_sched_log *log, rf_trace_kind kind, uint16_t thread);

#endif
