// Waiting on pipes, sockets and the like, while other threads run. The kernel keeps their state.
#ifndef RIFFLE_PROGRAM_RUNTIME_DESCRIPTORS_H
#define RIFFLE_PROGRAM_RUNTIME_DESCRIPTORS_H

#include <poll.h>

#include "sched/core.h"

static inline bool rf_io_is_scheduled(void) {
  return rf_self != NULL && rf_self->quiet == 0;
}

// A point, and then a wait until one of `files` is ready. It fills them in and answers as poll
// does.
int rf_await_descriptors(struct pollfd *files, nfds_t count, uint64_t deadline_ns,
                         const void *site);
// A point before a call that does not wait, and may find nothing to do.
void rf_descriptor_point(const void *site);
// A point before a call that does its work at once, if there is another thread to race with.
void rf_file_point(const void *site);
// A timer has changed, so each waiter must work out anew how long to wait.
void rf_wake_descriptor_waiters(void);
// After a call that may have made a descriptor ready. It leaves errno alone.
void rf_wake_ready_threads(void);

#endif
