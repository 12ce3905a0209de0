#ifndef RIFFLE_WORKER_HARNESS_EVENTS_H
#define RIFFLE_WORKER_HARNESS_EVENTS_H

#include "protocol/log.h"

// A new trace entry for the calling thread, or NULL. Off the scheduler, call it inside a section.
rf_trace_entry *rf_trace_here(rf_trace_kind kind);

#endif
