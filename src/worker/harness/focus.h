// What a strategy learns from the run before it.
#ifndef RIFFLE_WORKER_HARNESS_FOCUS_H
#define RIFFLE_WORKER_HARNESS_FOCUS_H

#include "base/random.h"
#include "worker/sched/policy/search.h"

// Forgets what rf_mark_scaffolding was told.
void rf_scaffolding_begin(void);
bool rf_is_scaffolding(const void *address);

// One random site.
rf_focus rf_focus_on_site(rf_random *dice, const rf_sched_log *last_run);
// A random object that the threads shared, the sites that used it, and how often each thread came
// by them.
rf_focus rf_focus_on_object(rf_random *dice, const rf_sched_log *last_run);
// The sites that used one of the subject's busiest shared objects.
rf_focus rf_focus_on_busy_object(rf_random *dice, const rf_sched_log *last_run);

#endif
