#include "program/runtime/cores.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "sched/real.h"

RF_DECLARE_REAL(sched_getaffinity);
RF_DECLARE_REAL(pthread_getaffinity_np);

enum { RUNS_PER_STAY = 32 };

static cpu_set_t allowed;
static bool pins;
static unsigned runs;

// As a batch job, a woken thread waits for its waker to sleep, which halves the context switches.
void rf_cores_set_up(void) {
  pins = RF_REAL(sched_getaffinity)(0, sizeof allowed, &allowed) == 0;
  if (sched_getscheduler(0) == SCHED_OTHER) {
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
  }
}

void rf_cores_before_fork(void) {
  int core = pins && runs % RUNS_PER_STAY == 0 ? sched_getcpu() : -1;
  if (core < 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)core, &one);
  sched_setaffinity(0, sizeof one, &one);
}

// Now and then the kernel may move the server, or two could share a core while another stood idle.
void rf_cores_after_fork(void) {
  if (pins && ++runs % RUNS_PER_STAY == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

// A program that saw one core might start no threads.
static int hide_pinning(int error, size_t size, cpu_set_t *cores) {
  if (error == 0 && pins) memcpy(cores, &allowed, size < sizeof allowed ? size : sizeof allowed);
  return error;
}

RF_INTERPOSE int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores) {
  return hide_pinning(RF_REAL(sched_getaffinity)(process, size, cores), size, cores);
}

RF_INTERPOSE int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cores) {
  return hide_pinning(RF_REAL(pthread_getaffinity_np)(thread, size, cores), size, cores);
}
