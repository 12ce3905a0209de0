// A program that replaced itself would go on unscheduled, and seem to pass.
#include <stdarg.h>
#include <unistd.h>

#include "worker/harness/harness.h"
#include "worker/preload/cores.h"
#include "worker/preload/pin.h"
#include "worker/preload/process.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(execve);
RF_DECLARE_REAL(execvpe);
RF_DECLARE_REAL(fexecve);
RF_DECLARE_REAL(execveat);

// The child of a vfork comes here too, and may go ahead.
static void before_exec(const char *path) {
  if (rf_self == NULL) return;
  if (!rf_is_runs_process()) {
    rf_unpin(rf_chosen_cores());
    return;
  }
  rf_give_up(
      "the program replaces itself with %s, where riffle cannot follow: name that program, "
      "or have the wrapper start riffle",
      path);
}

RF_INTERPOSE int execve(const char *path, char *const *words, char *const *environment) {
  before_exec(path);
  return RF_REAL(execve)(path, words, environment);
}

RF_INTERPOSE int execvpe(const char *name, char *const *words, char *const *environment) {
  before_exec(name);
  return RF_REAL(execvpe)(name, words, environment);
}

RF_INTERPOSE int fexecve(int file, char *const *words, char *const *environment) {
  before_exec("another");
  return RF_REAL(fexecve)(file, words, environment);
}

RF_INTERPOSE int execveat(int folder, const char *path, char *const *words,
                          char *const *environment, int flags) {
  before_exec(path);
  return RF_REAL(execveat)(folder, path, words, environment, flags);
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
