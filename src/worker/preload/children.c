#include "worker/preload/children.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "worker/harness/run.h"
#include "worker/preload/cores.h"
#include "worker/preload/forked.h"
#include "worker/preload/pin.h"
#include "worker/preload/process.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(waitid);
RF_DECLARE_REAL(posix_spawn);
RF_DECLARE_REAL(posix_spawnp);
RF_DECLARE_REAL(system);
RF_DECLARE_REAL(popen);

static bool could_wait_for(int changes) {
  siginfo_t info;
  RF_KEEP_ERRNO;
  return rf_is_scheduled_child() ||
         RF_REAL(waitid)(P_ALL, 0, &info, changes | WNOHANG | WNOWAIT) == 0;
}

bool rf_has_child(void) {
  return could_wait_for(WEXITED);
}

// One that has ended can no longer stop.
bool rf_has_running_child(void) {
  return could_wait_for(WSTOPPED);
}

// These start a child with no fork that a handler could see. It inherits from the calling thread.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define UNPINNED(type, name, parameters, arguments)      \
  RF_INTERPOSE type name parameters {                    \
    if (rf_self == NULL) return RF_REAL(name) arguments; \
    int core = rf_unpin(rf_chosen_cores());              \
    type result = RF_REAL(name) arguments;               \
    rf_pin_again(core);                                  \
    rf_share->record.has_child = true;                   \
    if (rf_has_running_child()) rf_note_child();         \
    return result;                                       \
  }                                                      \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

#define SPAWN(name)                                                                             \
  UNPINNED(int, name,                                                                           \
           (pid_t * child, const char *path, const posix_spawn_file_actions_t *actions,         \
            const posix_spawnattr_t *attributes, char *const *words, char *const *environment), \
           (child, path, actions, attributes, words, environment))

SPAWN(posix_spawn);
SPAWN(posix_spawnp);
UNPINNED(int, system, (const char *command), (command));
UNPINNED(FILE *, popen, (const char *command, const char *mode), (command, mode));

RF_ALIAS(popen, _IO_popen);
