#include "worker/harness/trial.h"
#include "worker/sched/free.h"

void rf_stress(void (*test)(void)) {
  do {
    rf_run_plan plan = rf_plan_next_seeded(test);
    plan.policy = NULL;
    rf_trial(&plan);
  } while (rf_job_goes_on());
}
