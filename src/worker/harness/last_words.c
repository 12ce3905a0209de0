#include "worker/harness/last_words.h"

#include <signal.h>
#include <unistd.h>

#include "base/util.h"
#include "worker/harness/identity.h"
#include "worker/harness/run.h"
#include "worker/sched/real.h"
#include "worker/sched/trace.h"

RF_DECLARE_REAL(getpid);

static pid_t owner;

void rf_claim_last_words(void) {
  owner = RF_REAL(getpid)();
}

void rf_note_last_words(void) {
  if (owner != RF_REAL(getpid)()) return;
  void *token = rf_sched_leave();
  rf_capture_frames(rf_share->record.last_frames, RF_FINDING_FRAMES, __builtin_return_address(0));
  rf_note_loaded_modules();
  rf_sched_return(token);
}

void rf_take_back_last_words(void) {
  if (owner == RF_REAL(getpid)()) rf_share->record.last_frames[0] = 0;
}

static void on_fatal_signal(int signal) {
  rf_sched_leave();
  rf_note_last_words();
  raise(signal);
}

void rf_catch_fatal_signals(void) {
  static const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  const struct sigaction once = {.sa_handler = on_fatal_signal, .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < RF_COUNT(signals); i++) {
    struct sigaction present;
    sigaction(signals[i], NULL, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signals[i], &once, NULL);
  }
  rf_claim_last_words();
}
