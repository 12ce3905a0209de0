// A program that replaces itself in its start-up is a wrapper, and the new one becomes the worker.
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "worker/faults/stacks.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/cores.h"
#include "worker/preload/environment.h"
#include "worker/preload/fork.h"
#include "worker/preload/forked.h"
#include "worker/preload/pin.h"
#include "worker/preload/process.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(execve);
RF_DECLARE_REAL(execvpe);
RF_DECLARE_REAL(fexecve);
RF_DECLARE_REAL(execveat);

// Gives the new program's environment. The child of a vfork comes here too, and runs natively.
static char *const *before_exec(const char *path, char *const *environment) {
  if (rf_self == NULL) return environment;
  rf_unpin(rf_chosen_cores());
  if (!rf_is_runs_process() || rf_is_scheduled_child()) {
    rf_share->record.has_child = true;
    return environment;
  }
  const rf_sched_log *log = &rf_share->record.log;
  if (log->decision_count > 0 || (log->thread_count > 1 && !rf_sched.is_starting) ||
      !rf_pass_on_workers_files(true)) {
    rf_give_up(
        "the program replaces itself with %s after it has %s, and riffle cannot follow: "
        "name that program",
        path,
        rf_sched.is_starting ? "met a fault or closed riffle's descriptors" : "started a thread");
  }
  RF_UNSEEN;
  RF_SET_TEXT(rf_share->program.replaced_by, path[0] != '\0' ? path : "another");
  return rf_worker_environment(environment);
}

static int after_failure(int result) {
  if (rf_self == NULL || !rf_is_runs_process()) return result;
  RF_KEEP_ERRNO;
  rf_share->program.replaced_by[0] = '\0';
  rf_pass_on_workers_files(false);
  return result;
}

RF_INTERPOSE int execve(const char *path, char *const *words, char *const *environment) {
  return after_failure(RF_REAL(execve)(path, words, before_exec(path, environment)));
}

RF_INTERPOSE int execvpe(const char *name, char *const *words, char *const *environment) {
  return after_failure(RF_REAL(execvpe)(name, words, before_exec(name, environment)));
}

RF_INTERPOSE int fexecve(int file, char *const *words, char *const *environment) {
  return after_failure(RF_REAL(fexecve)(file, words, before_exec("", environment)));
}

RF_INTERPOSE int execveat(int folder, const char *path, char *const *words,
                          char *const *environment, int flags) {
  return after_failure(
      RF_REAL(execveat)(folder, path, words, before_exec(path, environment), flags));
}

RF_INTERPOSE int execv(const char *path, char *const *words) {
  return execve(path, words, environ);
}

RF_INTERPOSE int execvp(const char *name, char *const *words) {
  return execvpe(name, words, environ);
}

static size_t count_words(const char *first, va_list rest) {
  va_list copy;
  va_copy(copy, rest);
  size_t count = 0;
  for (const char *word = first; word != NULL; word = va_arg(copy, const char *)) count++;
  va_end(copy);
  return count;
}

// The list goes on the stack, since the child of a fork may not allocate.
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
                     bool has_environment) {
  size_t count = count_words(first, rest);
  char **words = __builtin_alloca((count + 1) * sizeof *words);
  words[0] = (char *)first;
  for (size_t i = 1; i <= count; i++) words[i] = va_arg(rest, char *);
  return exec(path, words, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                        \
  RF_INTERPOSE int name(const char *path, const char *first, ...) {   \
    va_list rest;                                                     \
    va_start(rest, first);                                            \
    int result = exec_list(exec, path, first, rest, has_environment); \
    va_end(rest);                                                     \
    return result;                                                    \
  }                                                                   \
  struct rf_needs_a_semicolon

EXEC_LIST(execl, execve, false);
EXEC_LIST(execle, execve, true);
EXEC_LIST(execlp, execvpe, false);
