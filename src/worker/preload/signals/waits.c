#include "worker/preload/signals/waits.h"

#include <unistd.h>

#include "worker/preload/descriptors.h"
#include "worker/preload/signals/actions.h"
#include "worker/preload/signals/masks.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/object.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pause);
RF_DECLARE_REAL(sigsuspend);
RF_DECLARE_REAL(sigwait);
RF_DECLARE_REAL(sigtimedwait);

static const char any_signal;
// What each waiter takes with no handler, or NULL.
static const sigset_t *wanted[RF_THREAD_ROOM];

static bool is_waiting(const rf_thread *thread) {
  return thread->waits_on != NULL && thread->waits_on->address == &any_signal;
}

static bool wants(const rf_thread *thread, int number) {
  return is_waiting(thread) && wanted[thread->id] != NULL &&
         sigismember(wanted[thread->id], number) == 1;
}

bool rf_awaits_signal(const rf_thread *thread, int number) {
  return wants(thread, number) || (is_waiting(thread) && !rf_blocks(thread, number));
}

void rf_wake_signal_waiters_for(const rf_thread *target, int number) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    rf_thread *each = &rf_sched.threads[id];
    if ((target == NULL || target == each) && wants(each, number)) rf_wake(each, RF_WOKEN);
  }
}

// The calling thread is shown only those that it blocks, and its own among them.
bool rf_wake_signal_waiters(void) {
  sigset_t pending;
  if (!rf_object_is_awaited(&any_signal) || sigpending(&pending) != 0) return false;
  unsigned before = rf_set_count(&rf_sched.enabled);
  for (int number = 1; number < NSIG && !sigisemptyset(&pending); number++) {
    if (sigismember(&pending, number) == 1) rf_wake_signal_waiters_for(NULL, number);
  }
  return rf_set_count(&rf_sched.enabled) != before;
}

// A handler may post, write or wake a futex, and it interrupts a sleep.
bool rf_awaits_childs_signal(void) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    uint8_t op = rf_sched.threads[id].op;
    bool is_wait = op == RF_OP_SEM_WAIT || op == RF_OP_FUTEX_WAIT || op == RF_OP_SLEEP;
    if (op == RF_OP_PAUSE || (is_wait && rf_is_handled(SIGCHLD))) return true;
  }
  return false;
}

static void point(rf_thread *self, const void *site) {
  rf_step(self, RF_OP_PAUSE, &any_signal, site);
  rf_cancellation_point(self);
}

static rf_wake_reason block(rf_thread *self, const sigset_t *signals, uint64_t deadline_ns,
                            const void *site) {
  wanted[self->id] = signals;
  rf_wake_reason reason =
      rf_block(self, RF_OP_PAUSE, rf_object_get(&any_signal), deadline_ns, site);
  rf_cancellation_point(self);
  return reason;
}

// A handler that runs at the first point has come before the wait, which is the classic race.
static int suspend(const sigset_t *mask, const void *site) {
  rf_thread *self = rf_self;
  point(self, site);
  sigset_t usual;
  bool is_handled = mask != NULL && rf_swap_mask(mask, &usual);
  while (!is_handled) is_handled = block(self, NULL, RF_NEVER, site) == RF_INTERRUPTED;
  if (mask != NULL) rf_swap_mask(&usual, NULL);
  return rf_through_errno(EINTR);
}

RF_INTERPOSE int pause(void) {
  return rf_io_is_scheduled() ? suspend(NULL, RF_SITE) : RF_REAL(pause)();
}

RF_INTERPOSE int sigsuspend(const sigset_t *mask) {
  return rf_io_is_scheduled() ? suspend(mask, RF_SITE) : RF_REAL(sigsuspend)(mask);
}

static int take(const sigset_t *signals, siginfo_t *info, uint64_t deadline_ns, const void *site) {
  rf_thread *self = rf_self;
  point(self, site);
  for (rf_wake_reason reason = RF_WOKEN;; reason = block(self, signals, deadline_ns, site)) {
    int number = RF_REAL(sigtimedwait)(signals, info, &(struct timespec){0});
    if (number > 0 || errno != EAGAIN || deadline_ns <= rf_sched.now_ns) return number;
    if (reason == RF_INTERRUPTED) return rf_through_errno(EINTR);
  }
}

static int take_within(const sigset_t *signals, siginfo_t *info, const struct timespec *timeout,
                       const void *site) {
  if (!rf_io_is_scheduled() || (timeout != NULL && !rf_duration_is_valid(timeout))) {
    return RF_REAL(sigtimedwait)(signals, info, timeout);
  }
  return take(signals, info, timeout != NULL ? rf_deadline_after(timeout) : RF_NEVER, site);
}

RF_INTERPOSE int sigtimedwait(const sigset_t *restrict signals, siginfo_t *restrict info,
                              const struct timespec *restrict timeout) {
  return take_within(signals, info, timeout, RF_SITE);
}

RF_INTERPOSE int sigwaitinfo(const sigset_t *restrict signals, siginfo_t *restrict info) {
  return take_within(signals, info, NULL, RF_SITE);
}

RF_INTERPOSE int sigwait(const sigset_t *restrict signals, int *restrict received) {
  if (!rf_io_is_scheduled()) return RF_REAL(sigwait)(signals, received);
  RF_KEEP_ERRNO;
  int number = (int)TEMP_FAILURE_RETRY(take(signals, NULL, RF_NEVER, RF_SITE));
  if (number > 0) *received = number;
  return number > 0 ? 0 : errno;
}

RF_ALIAS(sigsuspend, __sigsuspend);
RF_ALIAS(sigtimedwait, __sigtimedwait);
