// Waiting on pipes, sockets and the like, while other threads run. The kernel keeps their state.
#ifndef RIFFLE_PROGRAM_RUNTIME_DESCRIPTORS_H
#define RIFFLE_PROGRAM_RUNTIME_DESCRIPTORS_H

#include <poll.h>

#include "sched/core.h"

// A point, and then a wait until one of `files` is ready. It fills them in and answers as poll
// does.
int rf_await_descriptors(struct pollfd *files, nfds_t count, uint64_t deadline_ns,
                         const void *site);
// A point before a call that does not wait.
void rf_descriptor_point(const void *site);
// After a call that may have made a descriptor ready. It leaves errno alone.
void rf_wake_ready_threads(void);

#endif
