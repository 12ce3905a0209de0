// Waits on descriptors, and signals. Only a whole program has a model of them, in place of this
// file.
#include "worker/sched/model/unmodelled.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

RF_REFUSE(poll, (struct pollfd * files, nfds_t count, int timeout_ms), (files, count, timeout_ms));
RF_REFUSE(epoll_wait, (int epoll, struct epoll_event *events, int count, int timeout_ms),
          (epoll, events, count, timeout_ms));
RF_REFUSE(select,
          (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
          (count, reads, writes, errors, timeout));

RF_REFUSE(pause, (void), ());
RF_REFUSE(sigsuspend, (const sigset_t *mask), (mask));
RF_REFUSE(sigwait, (const sigset_t *signals, int *received), (signals, received));
RF_REFUSE(sigwaitinfo, (const sigset_t *signals, siginfo_t *info), (signals, info));
RF_REFUSE_IF(signal != 0 && (thread != rf_self->handle || rf_on_fiber()), pthread_kill,
             (pthread_t thread, int signal), (thread, signal));

RF_ALIAS(sigsuspend, __sigsuspend);
