#ifndef RIFFLE_RUN_FOCUS_H
#define RIFFLE_RUN_FOCUS_H

#include "base/random.h"
#include "sched/policy/search.h"

// SURW's profile: a random object that the last run's threads shared, the sites that used it, and
// how often each thread came by them.
rf_focus rf_choose_focus(rf_random *dice, const rf_sched_log *last_run);

#endif
