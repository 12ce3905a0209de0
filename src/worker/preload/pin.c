#include "worker/preload/pin.h"

#include <errno.h>
#include <pthread.h>

#include "worker/sched/real.h"

RF_DECLARE_REAL(sched_getaffinity);
RF_DECLARE_REAL(sched_setaffinity);
RF_DECLARE_REAL(sched_getcpu);
RF_DECLARE_REAL(sched_getscheduler);
RF_DECLARE_REAL(pthread_getschedparam);

enum { RUNS_PER_STAY = 32 };

static cpu_set_t allowed;
static bool pins;
static bool made_batch;
static unsigned runs;

static void change_policy(int from, int to) {
  if (made_batch && RF_REAL(sched_getscheduler)(0) == from) {
    sched_setscheduler(0, to, &(struct sched_param){0});
  }
}

static void pin_to(int core) {
  if (!pins || core < 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)core, &one);
  RF_REAL(sched_setaffinity)(0, sizeof one, &one);
}

// As a batch job, a woken thread waits for its waker to sleep, which halves the context switches.
void rf_pin_set_up(void) {
  pins = RF_REAL(sched_getaffinity)(0, sizeof allowed, &allowed) == 0;
  made_batch = RF_REAL(sched_getscheduler)(0) == SCHED_OTHER;
  change_policy(SCHED_OTHER, SCHED_BATCH);
}

void rf_pin_before_fork(void) {
  if (runs % RUNS_PER_STAY == 0) pin_to(RF_REAL(sched_getcpu)());
}

// Now and then the kernel may move the server, or two could share a core while another stood idle.
void rf_pin_after_fork(void) {
  if (pins && ++runs % RUNS_PER_STAY == 0) RF_REAL(sched_setaffinity)(0, sizeof allowed, &allowed);
}

unsigned rf_count_real_cores(void) {
  cpu_set_t cores = allowed;
  if (!pins && RF_REAL(sched_getaffinity)(0, sizeof cores, &cores) != 0) return CPU_SETSIZE;
  return (unsigned)CPU_COUNT(&cores);
}

static cpu_set_t real_cores_for(const cpu_set_t *chosen) {
  cpu_set_t cores = allowed;
  size_t count = rf_count_real_cores();
  for (size_t core = 0, place = 0; core < CPU_SETSIZE && chosen != NULL; core++) {
    if (!CPU_ISSET(core, &allowed)) continue;
    bool is_chosen = false;
    for (size_t shown = place++; shown < CPU_SETSIZE; shown += count) {
      is_chosen |= CPU_ISSET(shown, chosen) != 0;
    }
    if (!is_chosen) CPU_CLR(core, &cores);
  }
  return cores;
}

int rf_unpin(const cpu_set_t *chosen) {
  int core = RF_REAL(sched_getcpu)();
  change_policy(SCHED_BATCH, SCHED_OTHER);
  const cpu_set_t cores = real_cores_for(chosen);
  if (pins) RF_REAL(sched_setaffinity)(0, sizeof cores, &cores);
  return core;
}

void rf_pin_again(int core) {
  RF_KEEP_ERRNO;
  pin_to(core);
  change_policy(SCHED_OTHER, SCHED_BATCH);
}

static int hide_batch(int policy) {
  return made_batch && policy == SCHED_BATCH ? SCHED_OTHER : policy;
}

RF_INTERPOSE int sched_getscheduler(pid_t process) {
  return hide_batch(RF_REAL(sched_getscheduler)(process));
}

RF_INTERPOSE int pthread_getschedparam(pthread_t thread, int *restrict policy,
                                       struct sched_param *restrict setting) {
  int error = RF_REAL(pthread_getschedparam)(thread, policy, setting);
  if (error == 0) *policy = hide_batch(*policy);
  return error;
}

RF_ALIAS(sched_getscheduler, __sched_getscheduler);
