#include "worker/preload/signals/actions.h"

#include "worker/harness/last_words.h"
#include "worker/harness/run.h"
#include "worker/preload/signals/delivery.h"
#include "worker/preload/signals/injected.h"
#include "worker/preload/signals/masks.h"
#include "worker/preload/stall.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(sigaction);
RF_DECLARE_REAL(signal);
RF_DECLARE_REAL(sysv_signal);

// As the program gave them, for each signal that the kernel sends to on_signal.
static struct sigaction actions[NSIG];
static int reserved;
static bool (*handle_reserved)(ucontext_t *context);
static __attribute__((tls_model("initial-exec"))) _Thread_local unsigned handlers_run;

static bool has_function(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

// What the kernel would have done with the reserved signal.
static void do_by_default(int number) {
  RF_REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  raise(number);
}

// A handler that reports a crash dies of it afresh, with nobody to say where it first struck. An
// alternate stack may be too small for the unwinder.
static bool is_crash_to_place(int number, const siginfo_t *info, const struct sigaction *action) {
  bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
  return is_fault && info->si_code > 0 && (action->sa_flags & SA_ONSTACK) == 0;
}

static void on_signal(int number, siginfo_t *info, void *context) {
  if (number == reserved && handle_reserved(context)) return;
  if (!rf_admit_signal(number, info)) return;
  const struct sigaction action = actions[number];
  if (number == reserved && (action.sa_flags & (int)SA_RESETHAND) != 0) {
    actions[number].sa_handler = SIG_DFL;
  }
  handlers_run++;
  bool is_placed = is_crash_to_place(number, info, &action);
  if (is_placed) rf_note_last_words();
  if (!has_function(&action)) {
    if (action.sa_handler == SIG_DFL) do_by_default(number);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
  if (is_placed && rf_is_handled(number)) rf_take_back_last_words();
  rf_note_mask(&((ucontext_t *)context)->uc_sigmask);
}

static struct sigaction in_front_of(int number, const struct sigaction *action) {
  struct sigaction front = {.sa_flags = SA_NODEFER | SA_RESTART};
  if (number != reserved) front = *action;
  front.sa_sigaction = on_signal;
  front.sa_flags |= SA_SIGINFO;
  if (reserved != 0) sigdelset(&front.sa_mask, reserved);
  return front;
}

static int exchange(int number, const struct sigaction *action, struct sigaction *old) {
  bool is_wrapped = action != NULL && action->sa_sigaction != on_signal && number > 0 &&
                    number < NSIG && (has_function(action) || number == reserved);
  const struct sigaction given = action != NULL ? *action : (struct sigaction){0};
  const struct sigaction front = is_wrapped ? in_front_of(number, &given) : given;
  struct sigaction was;
  if (RF_REAL(sigaction)(number, action != NULL ? &front : NULL, &was) != 0) return -1;
  if (was.sa_sigaction == on_signal && number == reserved) {
    was = actions[number];
  } else if (was.sa_sigaction == on_signal) {
    was.sa_sigaction = actions[number].sa_sigaction;
    was.sa_flags &= ~SA_SIGINFO | actions[number].sa_flags;
  }
  if (old != NULL) *old = was;
  if (is_wrapped) actions[number] = given;
  return 0;
}

RF_INTERPOSE int sigaction(int number, const struct sigaction *restrict action,
                           struct sigaction *restrict old) {
  if (rf_share == NULL) return RF_REAL(sigaction)(number, action, old);
  if (action != NULL) rf_stall_give_up_signal(number);
  int result = exchange(number, action, old);
  if (action != NULL) rf_note_minded_signal(number);
  return result;
}

// The C library picks the flags, and riffle's handler is then put in front.
static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler) {
  struct sigaction action;
  if (rf_share == NULL || exchange(number, NULL, &action) != 0) return set(number, handler);
  sighandler_t old = action.sa_handler;
  if (set(number, handler) == SIG_ERR) return SIG_ERR;
  RF_REAL(sigaction)(number, NULL, &action);
  sigaction(number, &action, NULL);
  return old;
}

RF_INTERPOSE sighandler_t signal(int number, sighandler_t handler) {
  return set_handler(RF_REAL(signal), number, handler);
}

// Strict ISO C gets this one for `signal`.
RF_INTERPOSE sighandler_t sysv_signal(int number, sighandler_t handler) {
  return set_handler(RF_REAL(sysv_signal), number, handler);
}

bool rf_is_handled(int number) {
  struct sigaction action;
  return exchange(number, NULL, &action) == 0 && has_function(&action);
}

bool rf_restarts_calls(int number) {
  struct sigaction action;
  return exchange(number, NULL, &action) == 0 && (action.sa_flags & SA_RESTART) != 0;
}

unsigned rf_handlers_run(void) {
  return handlers_run;
}

void rf_reserve_signal(int number, bool (*handle)(ucontext_t *context)) {
  struct sigaction action = {0};
  exchange(number, NULL, &action);
  reserved = number;
  handle_reserved = handle;
  exchange(number, &action, NULL);
  rf_unblock_reserved();
}

int rf_reserved_signal(void) {
  return reserved;
}

RF_ALIAS(sigaction, __sigaction);
RF_ALIAS(signal, bsd_signal);
RF_ALIAS(signal, ssignal);
RF_ALIAS(sysv_signal, __sysv_signal);
