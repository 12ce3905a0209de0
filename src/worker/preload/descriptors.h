// Waiting on pipes, sockets and the like, while other threads run. The kernel keeps their state.
#ifndef RIFFLE_WORKER_PRELOAD_DESCRIPTORS_H
#define RIFFLE_WORKER_PRELOAD_DESCRIPTORS_H

#include <poll.h>
#include <signal.h>

#include "worker/sched/core.h"

static inline bool rf_io_is_scheduled(void) {
  return rf_self != NULL && rf_self->observing == 0;
}

typedef struct {
  struct pollfd *files;
  nfds_t count;
  uint64_t deadline_ns;
  const void *site;
  const char *call;      // its name
  const sigset_t *mask;  // of signals, while it waits; or NULL
  bool restarts;         // SA_RESTART applies to it
  bool as_select;        // which, unlike poll, hears of a hang-up only where it reads
  // Optional, and asked at most once, if no file is ready: whether the call has no need to wait.
  bool (*ends_at_once)(void *context);
  void *context;
} rf_descriptor_wait;

// A point, and then a wait until one of the files is ready. Gives 0; or EAGAIN if the deadline
// came first; or EINTR.
int rf_await_descriptors(const rf_descriptor_wait *wait);

// The kernel keeps a file open for a call that is waiting on it, so closing its descriptor neither
// wakes that call nor tells the other end. Here a copy of the descriptor does that.
void rf_before_close(int file);
// The descriptor by which the calling thread's call still reaches what `file` was.
int rf_file_in_hand(int file);
// It goes first in each call that waits, and lets go of such copies as the call ends.
#define RF_KEEP_FILES_IN_HAND \
  __attribute__((cleanup(rf_let_go_of_files), unused)) rf_thread *const holder = rf_self
void rf_let_go_of_files(rf_thread *const *holder);
// In a forked child, which natively would not have them.
void rf_close_files_in_hand(void);

// A point before a call that does not wait, and may find nothing to do.
void rf_descriptor_point(const void *site);
// A point before a call that does its work at once, if there is another thread to race with.
void rf_file_point(const void *site);
// A timer has changed, so each waiter must work out anew how long to wait.
void rf_wake_descriptor_waiters(void);
// After a call that may have made a descriptor ready: whether it woke any. It leaves errno alone.
bool rf_wake_ready_threads(void);

bool rf_has_descriptor_waiters(void);
// Whether `test` holds for any descriptor that a thread is blocked on.
bool rf_any_awaited_file(bool (*test)(int file));

#endif
