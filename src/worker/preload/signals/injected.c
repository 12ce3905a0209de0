#include "worker/preload/signals/injected.h"

#include <stdio.h>
#include <string.h>

#include "worker/faults/faults.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/actions.h"
#include "worker/preload/signals/delivery.h"
#include "worker/preload/signals/masks.h"
#include "worker/preload/signals/waits.h"
#include "worker/preload/start_up.h"

// The kernel prefers the main thread, but may pick any that does not block the signal.
enum { NOT_YET, TO_THIS_THREAD, TO_PROCESS, OUTCOMES };

static void send_to(rf_thread *target) {
  rf_share->record.was_signalled = true;
  siginfo_t info = rf_own_signal(rf_share->job.terms.signal, SI_USER);
  rf_send_signal(target, &info);
}

// One that would only kill the program is never forced on it, since that would hide a hang.
static bool is_minded(int number) {
  return number != 0 && (rf_is_handled(number) || rf_signal_taker(number) == NULL);
}

// A server that ticks or polls until it is told to stop has no livelock.
static bool has_idled(void) {
  enum { IDLE_JUMPS = 256, FAIR_STEPS = 20000 };
  const rf_sched_log *log = rf_sched.config.log;
  return rf_sched.idle_jumps >= IDLE_JUMPS ||
         (log->fair_from != 0 && log->steps - log->fair_from >= FAIR_STEPS);
}

static void offer_signal(rf_thread *self, const void *site) {
  int number = rf_share->job.terms.signal;
  bool may_come = !rf_share->record.was_signalled && !rf_sched.is_starting && site != NULL;
  uint32_t outcome = may_come ? rf_choose(RF_CHOICE_SIGNAL, OUTCOMES, site) : NOT_YET;
  if (outcome != NOT_YET) {
    char name[16];
    snprintf(name, sizeof name, "SIG%s", sigabbrev_np(number));
    rf_note_disturbance(name, "arrives");
    send_to(outcome == TO_THIS_THREAD && !rf_blocks(self, number) ? self : NULL);
  } else if (may_come && has_idled() && is_minded(number)) {
    send_to(NULL);
  }
  rf_raise_held_signals(self, site);
}

void rf_begin_signals(void) {
  if (!rf_sched.is_starting) rf_note_mask(NULL);  // a late start has it already
  if (rf_share->job.terms.signal != 0) rf_sched.take_signals = offer_signal;
}

void rf_note_minded_signal(int number) {
  if (rf_self != NULL && number == rf_share->job.terms.signal && rf_is_runs_process()) {
    rf_end_start_up();
  }
}

static const rf_thread *beneath_main(void) {
  const rf_thread *thread = &rf_sched.threads[rf_set_next(&rf_sched.live, 0)];
  for (unsigned hops = 0; hops < RF_THREAD_ROOM && thread->op == RF_OP_JOIN; hops++) {
    thread = rf_blocker(thread) != NULL ? rf_blocker(thread) : thread;
  }
  return thread;
}

void rf_signal_stuck_program(void) {
  int number = rf_share->job.terms.signal;
  if (rf_share->record.was_signalled) return;
  if (is_minded(number)) {
    send_to(NULL);
    return;
  }
  static const int requests[] = {SIGTERM, SIGINT, SIGHUP};
  for (size_t i = 0; i < RF_COUNT(requests); i++) {
    const rf_thread *waiter = beneath_main();
    bool is_expected = rf_is_handled(requests[i]) || rf_blocks(waiter, requests[i]);
    if (!is_expected || !rf_awaits_signal(waiter, requests[i])) continue;
    rf_give_up(
        "the program waits for a signal that nothing will send. If it is meant to run until "
        "it is stopped, add --signal %s",
        sigabbrev_np(requests[i]));
  }
}
