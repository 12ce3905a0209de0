// Which of a whole program's runs go to the policies of sched/policy/contention.h.
#ifndef RIFFLE_WORKER_HARNESS_LONG_RUNS_H
#define RIFFLE_WORKER_HARNESS_LONG_RUNS_H

#include "base/random.h"
#include "worker/harness/run.h"

// It may give the plan another policy, if runs have been long. It may first make a run aside.
void rf_suit_long_runs(rf_run_plan *plan, bool is_steered, rf_random *dice);

#endif
