// Leak checks under ASan. LeakSanitizer is too slow for every run, so allocations are counted, and
// it is asked only about a run that left more than it found.
#ifndef RIFFLE_WORKER_HARNESS_LEAKS_H
#define RIFFLE_WORKER_HARNESS_LEAKS_H

#include "worker/harness/run.h"

// Executes the plan, and adds a `leak` finding if it was otherwise clean and leaks.
void rf_execute_checking_leaks(const rf_run_plan *plan);
// Before a job ends: asks about any suspect run that was put off.
void rf_settle_leaks(void);

#endif
