// A worker that is recalled as it retires runs the queue once more, and then goes whatever is in
// it. Begin to retire | submit, and recall | run the queue | submit, and wait | go.
#include "deep.h"

typedef enum { ABSENT, RETIRING, RECALLED } presence;

static rf_mutex lock = RF_MUTEX_INIT;
static pthread_cond_t ran = PTHREAD_COND_INITIALIZER;
static struct state {
  presence worker;
  unsigned submitted, done, polls;
} the;

static void set_up(void) {
  the = (struct state){0};
}

static void poll_load(void) {
  rf_lock(&lock);
  the.polls++;
  rf_unlock(&lock);
}

static void run_queue_locked(void) {
  the.done = the.submitted;
  pthread_cond_broadcast(&ran);
}

static void retire(void) {
  rf_lock(&lock);
  the.worker = RETIRING;
  rf_unlock(&lock);
  rf_event("the worker frees its caches");
  rf_lock(&lock);
  if (the.worker == RECALLED) {
    run_queue_locked();
    rf_unlock(&lock);
    rf_event("the worker frees its caches again");
    rf_lock(&lock);
    if (rf_deep_is_fixed()) run_queue_locked();
  }
  the.worker = ABSENT;
  rf_unlock(&lock);
}

// With no worker, the caller runs its own job.
static void submit_and_wait(void) {
  rf_lock(&lock);
  unsigned job = ++the.submitted;
  if (the.worker == ABSENT) {
    the.done++;
  } else {
    the.worker = RECALLED;
  }
  while (the.done < job) rf_wait(&ran, &lock);
  rf_unlock(&lock);
}

const rf_deep_bug rf_deep_retire = {
    set_up, poll_load, {submit_and_wait, submit_and_wait, retire}, NULL};
