#include "worker/preload/ids.h"

#include <unistd.h>

#include "worker/preload/process.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(getpid);
RF_DECLARE_REAL(gettid);

static pid_t first_shown;

pid_t rf_real_process_id(void) {
  return RF_REAL(getpid)();
}

pid_t rf_real_id(pid_t shown) {
  return shown != 0 && shown == first_shown && rf_is_runs_process() ? rf_real_process_id() : shown;
}

bool rf_shows_other_id(void) {
  return first_shown != 0;
}

void rf_forget_shown_id(void) {
  first_shown = 0;
}

static pid_t show(pid_t real) {
  if (!rf_is_run_numbered(real)) return real;
  if (first_shown == 0 && rf_self != NULL && rf_sched.is_starting) first_shown = real;
  return first_shown != 0 ? first_shown : real;
}

RF_INTERPOSE pid_t getpid(void) {
  return show(rf_real_process_id());
}

RF_INTERPOSE pid_t gettid(void) {
  return show(RF_REAL(gettid)());
}

RF_ALIAS(getpid, __getpid);
