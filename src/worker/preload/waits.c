#include "worker/preload/waits.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include "worker/harness/run.h"
#include "worker/preload/descriptors.h"
#include "worker/preload/forked.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/object.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(wait4);
RF_DECLARE_REAL(waitid);
RF_DECLARE_REAL(poll);

enum { GRACE_MS = 500 };

typedef struct {
  idtype_t kind;
  id_t id;
  int options;
} child_wait;

static const char any_child;
static child_wait awaited[RF_THREAD_ROOM];

// So too if the call would fail.
static bool is_ready(child_wait wait) {
  siginfo_t info = {0};
  RF_KEEP_ERRNO;
  return RF_REAL(waitid)(wait.kind, wait.id, &info, wait.options | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

bool rf_has_child_waiters(void) {
  return rf_object_is_awaited(&any_child);
}

bool rf_wake_child_waiters(void) {
  if (!rf_has_child_waiters()) return false;
  const rf_thread_set waiters = rf_object_find(&any_child)->waiters;
  bool woke = false;
  RF_FOR_EACH_ID(id, &waiters) {
    if (!is_ready(awaited[id])) continue;
    rf_wake(&rf_sched.threads[id], RF_WOKEN);
    woke = true;
  }
  return woke;
}

// Each child is given time to end at its first poll, so that the number of polls is the same in
// every run. After that, polling is still no livelock.
static void give_grace(child_wait wait) {
  static id_t graced[64];
  if (is_ready(wait)) return;
  rf_note_work();
  id_t *slot = &graced[wait.id % RF_COUNT(graced)];
  if (wait.kind != P_PID || *slot == wait.id) return;
  *slot = wait.id;
  for (int waited_ms = 0; waited_ms < GRACE_MS && !is_ready(wait); waited_ms++) {
    rf_share->tally.progress++;
    RF_REAL(poll)(NULL, 0, 1);
  }
}

// Whether a child has ended yet is a matter of real time, so it is asked only once all else waits.
// A thread that is alone waits in the kernel. False if a signal ends the wait.
static bool await_child(child_wait wait, const void *site) {
  rf_thread *self = rf_self;
  if (!rf_io_is_scheduled()) return true;
  RF_KEEP_ERRNO;
  if ((wait.options & WNOHANG) != 0) give_grace(wait);
  bool is_alone = rf_set_count(&rf_sched.live) == 1 && rf_sched.take_signals == NULL;
  for (bool is_over = is_alone || (wait.options & WNOHANG) != 0; !is_over;
       is_over = is_ready(wait)) {
    rf_cancellation_point(self);
    awaited[self->id] = wait;
    rf_wake_reason reason = rf_block(self, RF_OP_IO, rf_object_get(&any_child), RF_NEVER, site);
    if (reason == RF_INTERRUPTED && !self->restarts_call && !is_ready(wait)) return false;
  }
  return true;
}

static int after_wait(int result) {
  if (rf_self != NULL) rf_report_childs_end();
  return result;
}

RF_INTERPOSE int waitid(idtype_t kind, id_t id, siginfo_t *info, int options) {
  if (!await_child((child_wait){kind, id, options}, RF_SITE)) return rf_through_errno(EINTR);
  return after_wait(RF_REAL(waitid)(kind, id, info, options));
}

static pid_t wait_for(pid_t child, int *status, int options, struct rusage *usage,
                      const void *site) {
  const child_wait wait = {.kind = child > 0     ? P_PID
                                   : child == -1 ? P_ALL
                                                 : P_PGID,
                           .id = (id_t)(child < 0 ? -child : child),
                           .options = options | WEXITED};
  if (!await_child(wait, site)) return rf_through_errno(EINTR);
  return after_wait(RF_REAL(wait4)(child, status, options, usage));
}

RF_INTERPOSE pid_t wait(int *status) {
  return wait_for(-1, status, 0, NULL, RF_SITE);
}

RF_INTERPOSE pid_t waitpid(pid_t child, int *status, int options) {
  return wait_for(child, status, options, NULL, RF_SITE);
}

RF_INTERPOSE pid_t wait4(pid_t child, int *status, int options, struct rusage *usage) {
  return wait_for(child, status, options, usage, RF_SITE);
}

RF_ALIAS(wait, __wait);
RF_ALIAS(waitpid, __waitpid);
