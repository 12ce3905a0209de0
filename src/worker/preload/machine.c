#include "worker/preload/machine.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "worker/harness/run.h"
#include "worker/preload/pin.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pread);

static time_t started_s;
static unsigned real_cores;
static unsigned shown_cores;

static unsigned cores_for(const rf_machine *wanted) {
  if (wanted->cores != 0) return wanted->cores < CPU_SETSIZE ? wanted->cores : CPU_SETSIZE;
  if (real_cores == 0) real_cores = rf_count_real_cores();
  return real_cores;
}

void rf_machine_set_up(void) {
  started_s = time(NULL);
}

void rf_show_machine(void) {
  const rf_machine *wanted = &rf_share->job.machine;
  shown_cores = cores_for(wanted);
  int64_t clock_s = wanted->clock_s != 0 ? wanted->clock_s : started_s;
  rf_set_time_of_day(clock_s);
  rf_share->identity.machine = (rf_machine){.cores = shown_cores, .clock_s = clock_s};
}

void rf_show_real_machine(void) {
  shown_cores = 0;
}

// A library may size its pool as it is loaded, before the worker has mapped its first job.
static unsigned cores_of_first_job(void) {
  rf_machine wanted;
  if (getenv(RF_WORKER_VARIABLE) == NULL) return 0;
  off_t at = offsetof(rf_shared, job.machine);
  if (RF_REAL(pread)(RF_WORKER_MEMORY, &wanted, sizeof wanted, at) != sizeof wanted) return 0;
  return cores_for(&wanted);
}

unsigned rf_shown_cores(void) {
  return rf_share != NULL ? shown_cores : cores_of_first_job();
}
