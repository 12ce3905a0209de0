// Blocking calls with no model. Each is refused by name: passed through, it would stop every thread
// or let the run go by unscheduled. The supervisor's watchdog names any that is missing here.
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

#include "sched/core.h"
#include "sched/real.h"

#define REFUSE(name, parameters, arguments)                                 \
  RF_DECLARE_REAL(name);                                                    \
  RF_INTERPOSE int name parameters {                                        \
    if (rf_self != NULL) rf_abandon(RF_RUN_UNMODELLED, "a call to " #name); \
    return RF_REAL(name) arguments;                                         \
  }                                                                         \
  struct rf_needs_a_semicolon

REFUSE(pthread_rwlock_rdlock, (pthread_rwlock_t * lock), (lock));
REFUSE(pthread_rwlock_wrlock, (pthread_rwlock_t * lock), (lock));
REFUSE(pthread_spin_lock, (pthread_spinlock_t * lock), (lock));
REFUSE(pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier));
REFUSE(pthread_cancel, (pthread_t thread), (thread));
REFUSE(sem_wait, (sem_t * semaphore), (semaphore));
REFUSE(sem_timedwait, (sem_t * semaphore, const struct timespec *time), (semaphore, time));
REFUSE(thrd_create, (thrd_t * thread, thrd_start_t main, void *argument), (thread, main, argument));
REFUSE(mtx_lock, (mtx_t * mutex), (mutex));
REFUSE(pause, (void), ());
REFUSE(sigwait, (const sigset_t *signals, int *received), (signals, received));
REFUSE(poll, (struct pollfd * files, nfds_t count, int timeout_ms), (files, count, timeout_ms));
REFUSE(epoll_wait, (int epoll, struct epoll_event *events, int count, int timeout_ms),
       (epoll, events, count, timeout_ms));
REFUSE(select, (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
       (count, reads, writes, errors, timeout));
