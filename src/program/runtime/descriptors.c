#include "program/runtime/descriptors.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "program/runtime/timers.h"
#include "run/run.h"
#include "sched/model/cancel.h"
#include "sched/object.h"
#include "sched/real.h"
#include "sched/sanitizer.h"

RF_DECLARE_REAL(poll);

enum { OUTSIDE_WAIT_MS = 10000, MILLISECOND_NS = 1000000 };

// Two descriptors may be ends of the same pipe, so all count as one object.
static const char any_descriptor;

static struct {
  struct pollfd *files;
  nfds_t count;
} waits[RF_MAX_THREADS];

// The list is the waiter's own memory, so TSan would take this look at it for a race.
static bool is_ready(unsigned id) {
  rf_tsan_blind_begin();
  int ready = RF_REAL(poll)(waits[id].files, waits[id].count, 0);
  rf_tsan_blind_end();
  return ready > 0;
}

static bool wake_ready(void) {
  const rf_object *model = rf_object_find(&any_descriptor);
  if (model == NULL) return false;
  const rf_thread_set waiters = model->waiters;
  bool woke = false;
  RF_FOR_EACH_ID(id, &waiters) {
    if (!is_ready(id)) continue;
    rf_wake(&rf_sched.threads[id], RF_WOKEN);
    woke = true;
  }
  return woke;
}

void rf_wake_ready_threads(void) {
  int saved_errno = errno;
  wake_ready();
  errno = saved_errno;
}

static bool has_child_process(void) {
  siginfo_t info;
  int saved_errno = errno;
  bool has_one = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
  errno = saved_errno;
  return has_one;
}

static bool is_network_socket(int file) {
  int domain = AF_UNIX;
  getsockopt(file, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
  return domain != AF_UNIX;
}

// With a timer pending, the socket is more likely to be one that the program itself will write to.
static bool waits_on_network(void) {
  if (!rf_set_empty(&rf_sched.timed)) return false;
  RF_FOR_EACH_ID(id, &rf_object_find(&any_descriptor)->waiters) {
    for (nfds_t i = 0; i < waits[id].count; i++) {
      if (is_network_socket(waits[id].files[i].fd)) return true;
    }
  }
  return false;
}

// Another process needs real time to answer, so the virtual clock waits for it.
static void await_outside(void) {
  uint64_t deadline_ns = rf_earliest_deadline();
  uint64_t left_ms = (deadline_ns - rf_sched.now_ns) / MILLISECOND_NS;
  for (uint64_t waited_ms = 0; waited_ms < left_ms && waited_ms < OUTSIDE_WAIT_MS; waited_ms++) {
    rf_share->tally.progress++;
    RF_REAL(poll)(NULL, 0, 1);
    if (wake_ready()) return;
  }
  if (deadline_ns != RF_NEVER) return;
  rf_abandon(RF_RUN_UNMODELLED, "a read or poll that waits over 10 s for another process");
}

// Writes that stdio makes, and those of other processes, are noticed only here.
static void check(bool idle) {
  if (rf_object_find(&any_descriptor) == NULL) return;
  int saved_errno = errno;
  if (!wake_ready() && idle && (has_child_process() || waits_on_network())) await_outside();
  errno = saved_errno;
}

void rf_descriptor_point(const void *site) {
  rf_probe(rf_self, RF_OP_IO, &any_descriptor, site);
  rf_cancellation_point(rf_self);
  rf_expire_timers();
}

void rf_file_point(const void *site) {
  if (rf_set_count(&rf_sched.live) > 1) rf_step(rf_self, RF_OP_IO, &any_descriptor, site);
}

void rf_wake_descriptor_waiters(void) {
  rf_object *model = rf_object_find(&any_descriptor);
  if (model != NULL) rf_wake_all(model);
}

static void block(rf_thread *self, uint64_t deadline_ns, const void *site) {
  uint64_t timer_ns = rf_expire_timers();
  rf_block(self, RF_OP_IO, rf_object_get(&any_descriptor),
           timer_ns < deadline_ns ? timer_ns : deadline_ns, site);
  rf_cancellation_point(self);
  rf_expire_timers();
}

int rf_await_descriptors(struct pollfd *files, nfds_t count, uint64_t deadline_ns,
                         const void *site) {
  rf_thread *self = rf_self;
  rf_sched.check_descriptors = check;
  waits[self->id].files = files;
  waits[self->id].count = count;
  rf_descriptor_point(site);
  // Whether another process has answered yet is a matter of real time, so it is not asked at once.
  if (deadline_ns > rf_sched.now_ns && has_child_process()) block(self, deadline_ns, site);
  for (;;) {
    int ready = RF_REAL(poll)(files, count, 0);
    if (ready > 0) rf_end_spin(self);
    if (ready != 0 || deadline_ns <= rf_sched.now_ns) return ready;
    block(self, deadline_ns, site);
  }
}
