#include "worker/preload/descriptors.h"
#include "worker/faults/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "worker/preload/children.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/masks.h"
#include "worker/preload/timers.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/object.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(poll);
RF_DECLARE_REAL(close);

// Copies keep clear of the low numbers, which the program expects its next descriptors to get.
enum { FIRST_COPY = 200, MAX_COPIES = 1024 };

// Two descriptors may be ends of the same pipe, so all count as one object.
static const char any_descriptor;

// What each thread's call is on, from when it is past its first point until it ends.
static struct {
  struct pollfd *files;
  nfds_t count;
  bool as_select;
  bool is_over;
} calls[RF_THREAD_ROOM];

static struct {
  unsigned thread;
  int file, copy;
} copies[MAX_COPIES];
static size_t copy_count;

static int in_hand(unsigned id, int file) {
  for (size_t i = 0; i < copy_count; i++) {
    if (copies[i].thread == id && copies[i].file == file) return copies[i].copy;
  }
  return file;
}

int rf_file_in_hand(int file) {
  return in_hand(rf_self->id, file);
}

static bool is_called_on(unsigned id, int file) {
  for (nfds_t i = 0; i < calls[id].count; i++) {
    if (calls[id].files[i].fd == file) return in_hand(id, file) == file;
  }
  return false;
}

static void keep_open_for(unsigned id, int file) {
  int copy = fcntl(file, F_DUPFD_CLOEXEC, FIRST_COPY);
  if (copy < 0 && errno == EBADF) return;
  if (copy < 0 || copy_count == MAX_COPIES) {
    rf_abandon(RF_RUN_UNMODELLED, "closing a descriptor under a waiter, with none to spare");
  }
  copies[copy_count++] = (__typeof__(*copies)){id, file, copy};
}

// The child of a vfork comes here too, with descriptors of its own.
void rf_before_close(int file) {
  if (file < 0) return;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (is_called_on(id, file) && rf_is_runs_process()) keep_open_for(id, file);
  }
  rf_forget_timer(file);
}

void rf_let_go_of_files(rf_thread *const *holder) {
  unsigned id = (*holder)->id;
  calls[id].count = 0;
  for (size_t i = copy_count; i-- > 0;) {
    if (copies[i].thread != id) continue;
    rf_forget_timer(copies[i].copy);
    RF_REAL(close)(copies[i].copy);
    copies[i] = copies[--copy_count];
  }
}

void rf_close_files_in_hand(void) {
  while (copy_count > 0) RF_REAL(close)(copies[--copy_count].copy);
}

static bool has_answer(const struct pollfd *file, bool as_select) {
  int heeded = file->events | POLLNVAL;
  if (!as_select || (file->events & POLLIN) != 0) heeded |= POLLHUP | POLLERR;
  if ((file->events & POLLOUT) != 0) heeded |= POLLERR;
  return (file->revents & heeded) != 0;
}

static bool is_any_ready_in_hand(unsigned id) {
  for (nfds_t i = 0; i < calls[id].count; i++) {
    struct pollfd file = calls[id].files[i];
    file.fd = in_hand(id, file.fd);
    if (RF_REAL(poll)(&file, 1, 0) > 0 && has_answer(&file, calls[id].as_select)) return true;
  }
  return false;
}

// A list that poll turns down counts as ready, so that the call can fail.
static bool is_ready(unsigned id) {
  if (calls[id].is_over) return true;
  if (copy_count > 0) return is_any_ready_in_hand(id);
  int ready = RF_REAL(poll)(calls[id].files, calls[id].count, 0);
  if (ready < 0) return errno != EINTR;
  return ready > 0 && (!calls[id].as_select || is_any_ready_in_hand(id));
}

bool rf_wake_ready_threads(void) {
  const rf_object *model = rf_object_find(&any_descriptor);
  if (model == NULL) return false;
  const rf_thread_set waiters = model->waiters;
  bool woke = false;
  RF_KEEP_ERRNO;
  rf_tsan_blind_begin();  // a list is the waiter's own memory, so a look at it would seem a race
  RF_FOR_EACH_ID(id, &waiters) {
    if (!is_ready(id)) continue;
    rf_wake(&rf_sched.threads[id], RF_WOKEN);
    woke = true;
  }
  rf_tsan_blind_end();
  return woke;
}

bool rf_has_descriptor_waiters(void) {
  return rf_object_is_awaited(&any_descriptor);
}

bool rf_any_awaited_file(bool (*test)(int file)) {
  if (!rf_has_descriptor_waiters()) return false;
  RF_FOR_EACH_ID(id, &rf_object_find(&any_descriptor)->waiters) {
    for (nfds_t i = 0; i < calls[id].count; i++) {
      if (test(in_hand(id, calls[id].files[i].fd))) return true;
    }
  }
  return false;
}

void rf_descriptor_point(const void *site) {
  rf_step_to_look(rf_self, RF_OP_IO, &any_descriptor, site);
  rf_cancellation_point(rf_self);
  rf_expire_timers();
}

void rf_file_point(const void *site) {
  if (rf_set_count(&rf_sched.live) > 1) rf_step(rf_self, RF_OP_IO, &any_descriptor, site);
}

void rf_wake_descriptor_waiters(void) {
  rf_wake_all(&any_descriptor);
}

// False if a handler has run, and the call is not to go on.
static bool block(rf_thread *self, const rf_descriptor_wait *wait) {
  uint64_t timer_ns = rf_expire_timers();
  const __typeof__(*calls) own = calls[self->id];  // a handler may make calls of its own
  sigset_t usual;
  bool is_handled = wait->mask != NULL && rf_swap_mask(wait->mask, &usual);
  bool is_interrupted =
      is_handled || rf_block(self, RF_OP_IO, rf_object_get(&any_descriptor),
                             timer_ns < wait->deadline_ns ? timer_ns : wait->deadline_ns,
                             wait->site) == RF_INTERRUPTED;
  if (wait->mask != NULL) rf_swap_mask(&usual, NULL);
  calls[self->id] = own;
  if (!own.is_over) rf_cancellation_point(self);
  rf_expire_timers();
  return !is_interrupted || (wait->restarts && self->restarts_call);
}

static bool needs_no_wait(unsigned id, const rf_descriptor_wait *wait) {
  if (is_ready(id)) return true;
  calls[id].is_over = wait->ends_at_once != NULL && wait->ends_at_once(wait->context);
  return calls[id].is_over;
}

int rf_await_descriptors(const rf_descriptor_wait *wait) {
  rf_thread *self = rf_self;
  rf_descriptor_point(wait->site);
  calls[self->id] = (__typeof__(*calls)){wait->files, wait->count, wait->as_select, false};
  // Another process could always have been slower.
  bool may_wait = wait->deadline_ns > rf_sched.now_ns;
  bool hears_child = rf_may_fault(1U << RF_CHOICE_EINTR) && rf_has_child();
  if (hears_child && rf_is_interrupted(wait->call, may_wait, wait->restarts, wait->site))
    return EINTR;
  bool ready = needs_no_wait(self->id, wait);
  if (!hears_child && rf_is_interrupted(wait->call, may_wait && !ready, wait->restarts, wait->site))
    return EINTR;
  // Whether another process has answered yet is a matter of real time, so it makes no difference.
  if (wait->deadline_ns > rf_sched.now_ns && rf_has_child()) ready = false;
  while (!ready && wait->deadline_ns > rf_sched.now_ns) {
    if (!block(self, wait)) return EINTR;
    ready = is_ready(self->id);
  }
  if (ready) rf_end_spin(self);
  return ready ? 0 : EAGAIN;
}
