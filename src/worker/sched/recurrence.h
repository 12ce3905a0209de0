// Telling a livelock from a long job, which look alike from their calls. A livelock comes back to
// the state that it was in; a job has something that counts its way to the end.
#ifndef RIFFLE_WORKER_SCHED_RECURRENCE_H
#define RIFFLE_WORKER_SCHED_RECURRENCE_H

#include "worker/sched/core.h"

enum { RF_WATCH_STEPS = 16000 };

typedef enum { RF_STILL_WATCHING, RF_STATE_CHANGES, RF_STATE_RECURS } rf_recurrence;

// A watch compares the state in the two halves of its steps, and is then told of each step until
// it has an answer. It adds no point, and changes no choice. The last watch of a run settles for
// less of the memory, if that is the only way to leave out a sanitizer's records.
void rf_recurrence_begin(bool is_last);
rf_recurrence rf_recurrence_step(const rf_thread *self);

#endif
