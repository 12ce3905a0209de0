#include "program/runtime/process.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "program/runtime/stall.h"
#include "run/harness.h"
#include "sched/core.h"
#include "sched/real.h"
#include "sched/sanitizer.h"

RF_DECLARE_REAL(execve);
RF_DECLARE_REAL(execv);
RF_DECLARE_REAL(execvp);
RF_DECLARE_REAL(sem_init);
RF_DECLARE_REAL(pthread_mutexattr_setpshared);
RF_DECLARE_REAL(pthread_rwlockattr_setpshared);
RF_DECLARE_REAL(pthread_barrierattr_setpshared);

RF_WEAK void __lsan_do_leak_check(void);

static pid_t run_pid;
static bool sanitizer_comes_first;
static bool shares_locks;

bool rf_sanitizer_comes_first(void) {
  return sanitizer_comes_first;
}

static bool is_defined_by_program(const char *name) {
  Dl_info first;
  Dl_info own;
  return dladdr(dlsym(RTLD_DEFAULT, name), &first) != 0 && dladdr(&run_pid, &own) != 0 &&
         first.dli_fbase != own.dli_fbase;
}

static void before_fork(void) {
  if (rf_self == NULL || !shares_locks) return;
  rf_abandon(RF_RUN_UNMODELLED, "a lock or semaphore that is shared with a child process");
}

// A child of the program runs natively.
static void in_forked_child(void) {
  rf_sched_leave();
  run_pid = 0;
}

// It is registered first, so it runs after the program's own handlers and destructors. The leak
// check is made here since LSan's own would come among those, and wait on a thread of its own.
static void at_exit(int status, void *unused) {
  (void)status;
  (void)unused;
  if (run_pid != getpid()) return;
  rf_sched_quit();
  if (__lsan_do_leak_check != NULL) __lsan_do_leak_check();
}

void rf_process_set_up(void) {
  sanitizer_comes_first = is_defined_by_program("pthread_create");
  if (sanitizer_comes_first && rf_has_tsan()) {
    rf_give_up(
        "TSan is linked into the program, where it hides the thread calls from riffle: "
        "link it with `riffle cc -fsanitize=thread`, or with -shared-libsan");
  }
  pthread_atfork(before_fork, NULL, in_forked_child);
  on_exit(at_exit, NULL);
  rf_stall_set_up();
}

void rf_process_begin_run(void) {
  run_pid = getpid();
  rf_stall_begin_run();
}

// The child of a vfork comes here too, and may go ahead.
static void refuse_exec(const char *path) {
  if (rf_self == NULL || run_pid != getpid()) return;
  rf_give_up(
      "the program replaces itself with %s, where riffle cannot follow: name that program, "
      "or have the wrapper start riffle",
      path);
}

RF_INTERPOSE int execve(const char *path, char *const *words, char *const *environment) {
  refuse_exec(path);
  return RF_REAL(execve)(path, words, environment);
}

RF_INTERPOSE int execv(const char *path, char *const *words) {
  refuse_exec(path);
  return RF_REAL(execv)(path, words);
}

RF_INTERPOSE int execvp(const char *name, char *const *words) {
  refuse_exec(name);
  return RF_REAL(execvp)(name, words);
}

RF_INTERPOSE int sem_init(sem_t *semaphore, int shared, unsigned value) {
  shares_locks |= shared != 0;
  return RF_REAL(sem_init)(semaphore, shared, value);
}

RF_INTERPOSE int pthread_mutexattr_setpshared(pthread_mutexattr_t *attributes, int shared) {
  shares_locks |= shared == PTHREAD_PROCESS_SHARED;
  return RF_REAL(pthread_mutexattr_setpshared)(attributes, shared);
}

RF_INTERPOSE int pthread_rwlockattr_setpshared(pthread_rwlockattr_t *attributes, int shared) {
  shares_locks |= shared == PTHREAD_PROCESS_SHARED;
  return RF_REAL(pthread_rwlockattr_setpshared)(attributes, shared);
}

RF_INTERPOSE int pthread_barrierattr_setpshared(pthread_barrierattr_t *attributes, int shared) {
  shares_locks |= shared == PTHREAD_PROCESS_SHARED;
  return RF_REAL(pthread_barrierattr_setpshared)(attributes, shared);
}
