#ifndef RIFFLE_WORKER_SCHED_TRACE_H
#define RIFFLE_WORKER_SCHED_TRACE_H

#include <stddef.h>

#include "protocol/log.h"

// A new, blank entry, or NULL if the trace is full.
rf_trace_entry *rf_trace_append(rf_sched_log *log, rf_trace_kind kind, uint16_t thread);

// The calling thread's return addresses from `site` outwards, ended by 0 if there is room.
void rf_capture_frames(uintptr_t *frames, size_t capacity, const void *site);

#endif
