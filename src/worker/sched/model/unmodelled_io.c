// Waits on descriptors. Only a whole program has a model of them, in place of this file.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "worker/sched/model/unmodelled.h"

RF_REFUSE(poll, (struct pollfd * files, nfds_t count, int timeout_ms), (files, count, timeout_ms));
RF_REFUSE(epoll_wait, (int epoll, struct epoll_event *events, int count, int timeout_ms),
          (epoll, events, count, timeout_ms));
RF_REFUSE(select,
          (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
          (count, reads, writes, errors, timeout));
