// Polling for a child process, which takes real time while the program's sleeps take none.
#include <errno.h>
#include <poll.h>
#include <sys/wait.h>

#include "run/run.h"
#include "sched/core.h"
#include "sched/real.h"

RF_DECLARE_REAL(waitpid);
RF_DECLARE_REAL(poll);

enum { GRACE_MS = 500 };

// Each child is given time to end at its first poll, so that the number of polls is the same in
// every run. After that, polling is still no livelock.
RF_INTERPOSE pid_t waitpid(pid_t child, int *status, int options) {
  static pid_t graced[64];
  pid_t ended = RF_REAL(waitpid)(child, status, options);
  if (ended != 0 || rf_self == NULL) return ended;
  rf_note_work();
  pid_t *slot = &graced[(unsigned)child % RF_COUNT(graced)];
  if (child <= 0 || *slot == child) return 0;
  *slot = child;
  int saved_errno = errno;
  for (int waited_ms = 0; waited_ms < GRACE_MS && ended == 0; waited_ms++) {
    rf_share->tally.progress++;
    RF_REAL(poll)(NULL, 0, 1);
    ended = RF_REAL(waitpid)(child, status, options);
  }
  if (ended >= 0) errno = saved_errno;
  return ended;
}
