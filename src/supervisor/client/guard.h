// Running a command so that nothing it starts outlives it, or riffle.
//
// A small process stands between the two. It adopts the command's orphans, and kills them all when
// the command ends or when its socket to riffle closes, as it does however riffle dies.
#ifndef RIFFLE_SUPERVISOR_CLIENT_GUARD_H
#define RIFFLE_SUPERVISOR_CLIENT_GUARD_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t id;
  pid_t group;  // the command's
  // Both reach their end once the command and all that it started are gone.
  int output;
  int errors;
  int socket;
} rf_guard;

// On failure, errno says why the command could not be run. The guard removes the run's `folder`,
// which may be NULL, so that it goes even if riffle is killed.
bool rf_guard_start(rf_guard *guard, char *const *command, char *const *environment,
                    const char *folder);
// Kills the command if it still runs, and gives its wait status, or -1 if the guard was killed.
int rf_guard_finish(rf_guard *guard);

#endif
