// The harness's calls about threads and time, on either kind of run.
#include <string.h>
#include <time.h>

#include "base/util.h"
#include "worker/harness/format.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/core.h"
#include "worker/sched/free.h"

bool rf_is_stress(void) {
  return !rf_share->record.scheduled;
}

pthread_t rf_spawn(void *(*main)(void *), void *argument, const char *name, ...) {
  char text[RF_THREAD_NAME_SIZE];
  va_list arguments;
  va_start(arguments, name);
  rf_quick_format(text, sizeof text, name, arguments);
  va_end(arguments);
  rf_own_next_creation(text);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, main, argument);
  if (error != 0) rf_give_up("this machine would not start a thread: %s", strerror(error));
  return thread;
}

void rf_name_thread(const char *name, ...) {
  char text[RF_THREAD_NAME_SIZE];
  va_list arguments;
  va_start(arguments, name);
  rf_quick_format(text, sizeof text, name, arguments);
  va_end(arguments);
  if (rf_self != NULL) {
    rf_thread_name(rf_self, text);
  } else if (rf_free_self != NULL) {
    rf_free_name(text);
  }
}

void rf_point(void) {
  if (rf_self == NULL) {
    rf_jitter();
  } else if (rf_self->observing == 0) {
    rf_step(rf_self, RF_OP_POINT, NULL, RF_SITE);
  }
}

bool rf_wait_quiet(void) {
  if (rf_self != NULL) {
    rf_set_add(&rf_sched.quiet_waiters, rf_self->id);
    rf_block(rf_self, RF_OP_QUIET, NULL, RF_NEVER, RF_SITE);
    return true;
  }
  nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
  return false;
}

uint32_t rf_idle_jumps(void) {
  return rf_self != NULL ? rf_sched.idle_jumps : 0;
}

uint32_t rf_live_threads(void) {
  return rf_self != NULL ? rf_set_count(&rf_sched.live) : 0;
}

void rf_expect_bounded_run(void) {
  if (rf_self != NULL) rf_sched_expect_bounded_run();
}

void rf_describe_subject(const char *text) {
  if (rf_share->identity.subject[0] == '\0') RF_SET_TEXT(rf_share->identity.subject, text);
}
