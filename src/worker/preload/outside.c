#include "worker/preload/outside.h"

#include <errno.h>
#include <semaphore.h>

#include "worker/harness/run.h"
#include "worker/preload/children.h"
#include "worker/preload/descriptors.h"
#include "worker/preload/peers.h"
#include "worker/preload/signals/delivery.h"
#include "worker/preload/signals/injected.h"
#include "worker/preload/signals/waits.h"
#include "worker/preload/waits.h"
#include "worker/sched/model/futex.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(nanosleep);
RF_DECLARE_REAL(sem_getvalue);

enum { MILLISECOND_NS = 1000000 };
static const uint64_t longest_wait_ns = (uint64_t)10000 * MILLISECOND_NS;

// How long this run's mere sleeps have waited for children. A child that idles must not slow a long
// run for ever.
static uint64_t slept_ns;

static bool has_token(const void *semaphore) {
  int value = 0;
  RF_REAL(sem_getvalue)((sem_t *)semaphore, &value);
  return value > 0;
}

// Within the process, a futex word that changed with no wake is a lost wakeup.
static bool was_posted(const rf_thread *thread) {
  if (thread->waits_on == NULL) return false;
  const void *address = thread->waits_on->address;
  if (thread->op == RF_OP_SEM_WAIT) return has_token(address);
  return thread->op == RF_OP_FUTEX_WAIT && rf_futex_has_changed(thread) &&
         rf_sharing_of(address) != RF_PRIVATE_MEMORY;
}

static bool wake_answered(void) {
  bool woke = rf_wake_ready_threads();
  woke |= rf_wake_child_waiters();
  woke |= rf_hear_outside_signals();
  woke |= rf_wake_signal_waiters();
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (!was_posted(&rf_sched.threads[id])) continue;
    rf_wake(&rf_sched.threads[id], RF_WOKEN);
    woke = true;
  }
  return woke;
}

// A lock is not among these: the thread that holds it is known.
static bool waits_for_anyone(const rf_thread *thread) {
  if (thread->waits_on == NULL) return false;
  if (thread->op == RF_OP_BLOCK) return rf_set_has(&rf_sched.spurious, thread->id);
  return thread->op == RF_OP_SEM_WAIT || thread->op == RF_OP_FUTEX_WAIT ||
         thread->op == RF_OP_BARRIER;
}

static bool is_on_shared_semaphore(const rf_thread *thread) {
  return thread->op == RF_OP_SEM_WAIT &&
         rf_has_trait(thread->waits_on->address, &rf_layout.process_shared);
}

// Looking up memory is slow, so short of a deadlock only semaphores that say so count as shared.
static bool waits_in_shared_memory(bool is_stuck) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    const rf_thread *thread = &rf_sched.threads[id];
    if (!waits_for_anyone(thread) || !(is_stuck || is_on_shared_semaphore(thread))) continue;
    rf_sharing sharing = rf_sharing_of(thread->waits_on->address);
    if (sharing == RF_SHARED_BY_NAME) return true;
    if (sharing == RF_SHARED_WITH_CHILDREN && rf_has_running_child()) return true;
  }
  return false;
}

static bool expects_answer(bool is_stuck) {
  if (rf_has_child_waiters()) return true;
  if ((rf_has_descriptor_waiters() || rf_awaits_childs_signal()) && rf_has_child()) return true;
  return rf_any_awaited_file(is_stuck ? rf_may_lead_outside : rf_leads_outside) ||
         waits_in_shared_memory(is_stuck);
}

static void pass_real_time(uint64_t ns) {
  rf_share->tally.progress++;
  RF_REAL(nanosleep)(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

// Each look for an answer follows the look at who could give one, who may answer and then end.
static bool await_answer(uint64_t deadline_ns) {
  bool is_stuck = deadline_ns == RF_NEVER;
  uint64_t left_ns = deadline_ns - rf_sched.now_ns;
  for (uint64_t waited_ns = 0;;) {
    bool is_expected = expects_answer(is_stuck);
    bool keeps_pace =
        !is_expected && !is_stuck && slept_ns < longest_wait_ns && rf_has_running_child();
    if (wake_answered()) return true;
    if (!(is_expected || keeps_pace) || waited_ns >= left_ns) return false;
    if (waited_ns >= longest_wait_ns) break;
    uint64_t slice_ns = left_ns - waited_ns < MILLISECOND_NS ? left_ns - waited_ns : MILLISECOND_NS;
    pass_real_time(slice_ns);
    waited_ns += slice_ns;
    if (keeps_pace) slept_ns += slice_ns;
  }
  if (is_stuck) rf_abandon(RF_RUN_UNMODELLED, "a wait of over 10 s for another process");
  return false;
}

// Writes that stdio makes, and those of other processes, are noticed only here.
void rf_listen_outside(bool idle) {
  RF_KEEP_ERRNO;
  bool is_stuck = false;
  rf_tsan_blind_begin();
  rf_defer_outside_signals(true);
  if (!wake_answered() && idle) {
    uint64_t deadline_ns = rf_earliest_deadline();
    is_stuck = !await_answer(deadline_ns) && deadline_ns == RF_NEVER;
  }
  rf_defer_outside_signals(false);
  rf_tsan_blind_end();
  if (is_stuck) rf_signal_stuck_program();
}
