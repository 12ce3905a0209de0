#include "worker/harness/trial.h"
#include "worker/sched/free.h"

void rf_stress(void (*test)(void)) {
  do {
    rf_attempt attempt = rf_next_seeded_attempt(test);
    attempt.policy = NULL;
    rf_trial(&attempt);
  } while (rf_job_goes_on());
}
