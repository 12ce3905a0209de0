#include "worker/preload/signals/delivery.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "worker/preload/descriptors.h"
#include "worker/preload/ids.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/actions.h"
#include "worker/preload/signals/masks.h"
#include "worker/preload/signals/waits.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(kill);
RF_DECLARE_REAL(sigqueue);
RF_DECLARE_REAL(tgkill);
RF_DECLARE_REAL(pthread_kill);
RF_DECLARE_REAL(pthread_sigqueue);
RF_DECLARE_REAL(syscall);

static struct {
  const rf_thread *thread;
  siginfo_t info;
} held[256];
static size_t held_count;
static const siginfo_t *raised;  // what the handler that is about to run is to be told

// Any thread's handler may write these, while another runs.
static uint64_t put_by;
static siginfo_t put_by_infos[NSIG];
static bool defers_outside;

siginfo_t rf_own_signal(int number, int code) {
  siginfo_t info = {.si_signo = number, .si_code = code};
  info.si_pid = getpid();
  info.si_uid = getuid();
  return info;
}

rf_thread *rf_signal_taker(int number) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (!rf_blocks(&rf_sched.threads[id], number)) return &rf_sched.threads[id];
  }
  return NULL;
}

static pid_t task_of(const rf_thread *thread) {
  clockid_t clock = 0;  // the kernel makes it of the number
  return pthread_getcpuclockid(thread->handle, &clock) == 0 ? ~(clock >> 3) : 0;
}

rf_thread *rf_thread_of_task(pid_t task) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (task_of(&rf_sched.threads[id]) == rf_real_id(task)) return &rf_sched.threads[id];
  }
  return NULL;
}

// It runs no handler, unless it is for the calling thread.
static void leave_to_kernel(const rf_thread *target, const siginfo_t *info) {
  int number = info->si_signo;
  if (target == NULL && info->si_code < 0) {
    RF_REAL(syscall)(SYS_rt_sigqueueinfo, rf_real_process_id(), number, info);
  } else if (target == NULL) {
    RF_REAL(kill)(rf_real_process_id(), number);
  } else if (info->si_code == SI_QUEUE) {
    RF_REAL(pthread_sigqueue)(target->handle, number, info->si_value);
  } else {
    RF_REAL(pthread_kill)(target->handle, number);
  }
}

static void hold(rf_thread *target, const siginfo_t *info) {
  for (size_t i = 0; i < held_count && info->si_signo < SIGRTMIN; i++) {
    if (held[i].thread == target && held[i].info.si_signo == info->si_signo) return;
  }
  if (held_count == RF_COUNT(held)) rf_abandon(RF_RUN_UNMODELLED, "over 256 signals under way");
  held[held_count].thread = target;
  held[held_count++].info = *info;
  if (rf_sched.take_signals == NULL) rf_sched.take_signals = rf_raise_held_signals;
  rf_interrupt(target);
}

void rf_send_signal(rf_thread *target, const siginfo_t *info) {
  RF_KEEP_ERRNO;
  rf_sched.touched_shared = true;
  if (target == NULL) target = rf_signal_taker(info->si_signo);
  if (target != NULL && !rf_blocks(target, info->si_signo) && rf_is_handled(info->si_signo)) {
    hold(target, info);
    return;
  }
  leave_to_kernel(target, info);
  rf_wake_signal_waiters_for(target, info->si_signo);
  rf_wake_ready_threads();
}

static void raise_one(rf_thread *self, siginfo_t info) {
  const rf_wake_reason reason = self->wake_reason;
  bool restarts = self->restarts_call && rf_restarts_calls(info.si_signo);
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_EVENT);
  if (entry != NULL && info.si_signo < SIGRTMIN) {
    snprintf(entry->text, sizeof entry->text, "handles SIG%s", sigabbrev_np(info.si_signo));
  } else if (entry != NULL) {
    snprintf(entry->text, sizeof entry->text, "handles signal %d", info.si_signo);
  }
  raised = &info;
  leave_to_kernel(self, &info);
  raised = NULL;
  self->wake_reason = reason;
  self->restarts_call = restarts;
}

void rf_raise_held_signals(rf_thread *self, const void *site) {
  (void)site;
  RF_KEEP_ERRNO;
  self->restarts_call = true;
  for (size_t i = 0; i < held_count && self->observing == 0;) {
    if (held[i++].thread != self) continue;
    const siginfo_t info = held[--i].info;
    memmove(&held[i], &held[i + 1], (--held_count - i) * sizeof *held);
    raise_one(self, info);
    i = 0;
  }
}

static bool is_from_outside(int number, const siginfo_t *info) {
  bool has_sender = info->si_code == SI_USER || info->si_code == SI_QUEUE || number == SIGCHLD;
  return has_sender && info->si_pid != rf_real_process_id();
}

bool rf_admit_signal(int number, siginfo_t *info) {
  bool is_running = rf_self != NULL && !defers_outside;
  if (is_running && raised != NULL && raised->si_signo == number) {
    *info = *raised;
    raised = NULL;
  }
  if (is_running || !is_from_outside(number, info) || !rf_is_runs_process() ||
      rf_process.has_quit) {
    return true;
  }
  put_by_infos[number] = *info;
  __atomic_fetch_or(&put_by, (uint64_t)1 << (number - 1), __ATOMIC_RELEASE);
  return false;
}

void rf_defer_outside_signals(bool defers) {
  defers_outside = defers;
}

bool rf_hear_outside_signals(void) {
  uint64_t heard = __atomic_exchange_n(&put_by, 0, __ATOMIC_ACQUIRE);
  for (uint64_t rest = heard; rest != 0; rest &= rest - 1) {
    rf_send_signal(NULL, &put_by_infos[__builtin_ctzll(rest) + 1]);
  }
  return heard != 0;
}

// ---- the program's own calls. The kernel is asked about all that is not a signal to itself.

static bool is_scheduled(int number) {
  return rf_io_is_scheduled() && number > 0 && number < NSIG &&
         (number <= SIGSYS || number >= SIGRTMIN) && rf_is_runs_process();
}

static int send(rf_thread *target, int number, int code, union sigval value, const void *site) {
  rf_thread *self = rf_self;
  if (rf_set_count(&rf_sched.live) > 1) rf_step(self, RF_OP_KILL, &held_count, site);
  if (target != NULL && target->finished) return 0;
  siginfo_t info = rf_own_signal(number, code);
  info.si_value = value;
  rf_send_signal(target, &info);
  rf_take_signals(self, site);
  return 0;
}

static const union sigval no_value;

RF_INTERPOSE int kill(pid_t process, int number) {
  process = rf_real_id(process);
  if (!is_scheduled(number) || process != rf_real_process_id())
    return RF_REAL(kill)(process, number);
  return send(NULL, number, SI_USER, no_value, RF_SITE);
}

RF_INTERPOSE int sigqueue(pid_t process, int number, const union sigval value) {
  process = rf_real_id(process);
  if (!is_scheduled(number) || process != rf_real_process_id()) {
    return RF_REAL(sigqueue)(process, number, value);
  }
  return send(NULL, number, SI_QUEUE, value, RF_SITE);
}

RF_INTERPOSE int tgkill(pid_t process, pid_t task, int number) {
  process = rf_real_id(process);
  bool is_own = is_scheduled(number) && process == rf_real_process_id();
  rf_thread *target = is_own ? rf_thread_of_task(task) : NULL;
  if (target == NULL) return RF_REAL(tgkill)(process, rf_real_id(task), number);
  return send(target, number, SI_TKILL, no_value, RF_SITE);
}

RF_INTERPOSE int pthread_kill(pthread_t handle, int number) {
  rf_thread *target = is_scheduled(number) ? rf_find_thread(handle) : NULL;
  if (target == NULL || target == rf_self) return RF_REAL(pthread_kill)(handle, number);
  return send(target, number, SI_TKILL, no_value, RF_SITE);
}

RF_INTERPOSE int pthread_sigqueue(pthread_t handle, int number, const union sigval value) {
  rf_thread *target = is_scheduled(number) ? rf_find_thread(handle) : NULL;
  if (target == NULL) return RF_REAL(pthread_sigqueue)(handle, number, value);
  return send(target, number, SI_QUEUE, value, RF_SITE);
}
