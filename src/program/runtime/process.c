#include "program/runtime/process.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "program/runtime/stall.h"
#include "run/harness.h"
#include "sched/core.h"
#include "sched/real.h"
#include "sched/sanitizer.h"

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
  if (!rf_is_runs_process()) return;
  rf_sched_quit();
  if (__lsan_do_leak_check != NULL) __lsan_do_leak_check();
}

// TSan has no other hook for a fatal signal. It unwinds and reads files with its report's lock
// held, and at any point in there another thread could come to wait for that lock.
RF_INTERPOSE void __sanitizer_on_print(const char *text);

void __sanitizer_on_print(const char *text) {
  if (strstr(text, "ERROR: ThreadSanitizer") != NULL) rf_sched_leave();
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

bool rf_is_runs_process(void) {
  return run_pid == getpid();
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
