// The harness's calls about threads and time, on either kind of run.
#include <string.h>
#include <time.h>

#include "base/util.h"
#include "worker/harness/format.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/free.h"
#include "worker/sched/observe.h"

void rf_observe_begin(void) {
  rf_quiet_begin();
}

void rf_observe_end(void) {
  rf_quiet_end();
}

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
  rf_name_current_thread(text);
}

void rf_point(void) {
  if (rf_sched_active()) {
    rf_sched_point(__builtin_return_address(0));
  } else {
    rf_jitter();
  }
}

bool rf_wait_quiet(void) {
  if (rf_sched_active()) {
    rf_sched_wait_quiet(__builtin_return_address(0));
    return true;
  }
  nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
  return false;
}

uint32_t rf_idle_jumps(void) {
  return rf_sched_active() ? rf_sched_idle_jumps() : 0;
}

uint32_t rf_live_threads(void) {
  return rf_sched_active() ? rf_sched_live_threads() : 0;
}

void rf_expect_bounded_run(void) {
  if (rf_sched_active()) rf_sched_expect_bounded_run();
}

void rf_describe_subject(const char *text) {
  if (rf_share->identity.subject[0] == '\0') RF_SET_TEXT(rf_share->identity.subject, text);
}
