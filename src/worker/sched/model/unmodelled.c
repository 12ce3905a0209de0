// Waits for signals and robust mutexes, which have no model.
#include "worker/sched/model/unmodelled.h"

#include <signal.h>
#include <unistd.h>

RF_REFUSE(pause, (void), ());
RF_REFUSE(sigsuspend, (const sigset_t *mask), (mask));
RF_REFUSE(sigwait, (const sigset_t *signals, int *received), (signals, received));
RF_REFUSE(sigwaitinfo, (const sigset_t *signals, siginfo_t *info), (signals, info));
RF_REFUSE_IF(signal != 0 && (thread != rf_self->handle || rf_on_fiber()), pthread_kill,
             (pthread_t thread, int signal), (thread, signal));
RF_REFUSE_IF(robustness == PTHREAD_MUTEX_ROBUST, pthread_mutexattr_setrobust,
             (pthread_mutexattr_t * attributes, int robustness), (attributes, robustness));

RF_ALIAS(sigsuspend, __sigsuspend);
RF_ALIAS(pthread_mutexattr_setrobust, pthread_mutexattr_setrobust_np);
