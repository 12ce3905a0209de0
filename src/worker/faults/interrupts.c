// EINTR, where a handled signal could cause it. The handler is not run: it might end the program.
#include <signal.h>
#include <sys/time.h>

#include "worker/faults/faults.h"
#include "worker/faults/stacks.h"
#include "worker/sched/real.h"

typedef enum { CANNOT_COME, ASKS_TO_END, HARMLESS } meaning;

static bool is_deadline_set(void) {
  struct itimerval timer;
  return getitimer(ITIMER_REAL, &timer) == 0 && timerisset(&timer.it_value) &&
         !timerisset(&timer.it_interval);
}

static meaning meaning_of(int signal) {
  switch (signal) {
    case SIGHUP:
    case SIGINT:
    case SIGQUIT:
    case SIGTERM:
    case SIGXCPU:
      return ASKS_TO_END;
    case SIGALRM:
      return is_deadline_set() ? ASKS_TO_END : HARMLESS;
    // These come of a thread's own act. SIGURG is how riffle samples a spinning thread.
    case SIGABRT:
    case SIGBUS:
    case SIGFPE:
    case SIGILL:
    case SIGPIPE:
    case SIGSEGV:
    case SIGSYS:
    case SIGTRAP:
    case SIGXFSZ:
    case SIGURG:
      return CANNOT_COME;
    default:
      return HARMLESS;
  }
}

static meaning mildest_interruption(bool restarts) {
  RF_UNSEEN;
  RF_KEEP_ERRNO;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  meaning mildest = CANNOT_COME;
  for (int signal = 1; signal < NSIG && mildest != HARMLESS; signal++) {
    struct sigaction action;
    if (sigismember(&blocked, signal) || sigaction(signal, NULL, &action) != 0) continue;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) continue;
    if (restarts && (action.sa_flags & SA_RESTART) != 0) continue;
    if (meaning_of(signal) > mildest) mildest = meaning_of(signal);
  }
  return mildest;
}

// A program whose only handlers are for requests to end may take EINTR for one, and give up.
bool rf_is_interrupted(const char *call, bool would_wait, bool restarts, const void *site) {
  if (!rf_may_fault(1U << RF_CHOICE_EINTR)) return false;
  meaning mildest = would_wait ? mildest_interruption(restarts) : CANNOT_COME;
  if (rf_fault(RF_CHOICE_EINTR, mildest != CANNOT_COME ? 2 : 1, site) == 0) return false;
  if (mildest == ASKS_TO_END) return rf_note_failed_call(call, EINTR, ", as for a request to end");
  rf_note_disturbance(call, "is interrupted, with EINTR");
  errno = EINTR;
  return true;
}
