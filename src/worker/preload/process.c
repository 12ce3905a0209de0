#include "worker/preload/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "worker/faults/begin.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/harness/last_words.h"
#include "worker/harness/run.h"
#include "worker/preload/children.h"
#include "worker/preload/cores.h"
#include "worker/preload/descriptors.h"
#include "worker/preload/fork.h"
#include "worker/preload/forked.h"
#include "worker/preload/ids.h"
#include "worker/preload/io.h"
#include "worker/preload/machine.h"
#include "worker/preload/outside.h"
#include "worker/preload/peers.h"
#include "worker/preload/pin.h"
#include "worker/preload/signals/alarms.h"
#include "worker/preload/signals/masks.h"
#include "worker/preload/stall.h"
#include "worker/sched/core.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_INTERPOSE int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                   void (*in_child)(void), void *module);

RF_DECLARE_REAL(__register_atfork);
RF_DECLARE_REAL(_Fork);

RF_WEAK void __lsan_do_leak_check(void);

rf_notes *rf_run_notes;

static pid_t run_pid;
static bool sanitizer_comes_first;

bool rf_sanitizer_comes_first(void) {
  return sanitizer_comes_first;
}

static bool is_defined_by_program(const char *name) {
  Dl_info first;
  Dl_info own;
  return dladdr(dlsym(RTLD_DEFAULT, name), &first) != 0 && dladdr(&run_pid, &own) != 0 &&
         first.dli_fbase != own.dli_fbase;
}

void rf_note_child(void) {
  if (rf_self == NULL) return;
  rf_share->record.has_child = true;
  if (!rf_process.shares_locks) return;
  rf_abandon(RF_RUN_UNMODELLED, "a lock or barrier that is shared with a child process");
}

static void before_fork(void) {
  if (rf_self != NULL) rf_prepare_child();
  rf_note_child();
}

// A child of the program runs natively. The server's own children come here too.
static void in_forked_child(void) {
  if (run_pid == 0) return;
  rf_unpin(rf_chosen_cores());
  rf_show_real_machine();
  rf_process.forker = rf_sched_leave();
  rf_forget_shown_id();
  rf_forget_alarms();
  rf_close_files_in_hand();
  rf_close_workers_files();
  run_pid = 0;
}

// Handlers run in a child in the order of their registration. A library may register as it is
// loaded, and its handler must find the scheduler gone.
static void register_fork_handlers(void) {
  static bool is_registered;
  if (is_registered) return;
  is_registered = true;
  RF_REAL(__register_atfork)(before_fork, NULL, in_forked_child, NULL);
}

int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                      void *module) {
  register_fork_handlers();
  return RF_REAL(__register_atfork)(before, in_parent, in_child, module);
}

// The fork that runs no handlers.
RF_INTERPOSE pid_t _Fork(void) {
  before_fork();
  pid_t child = RF_REAL(_Fork)();
  if (child == 0) in_forked_child();
  return child;
}

static bool is_shared_with_child(const void *address) {
  return rf_has_child() && rf_sharing_of(address) != RF_PRIVATE_MEMORY;
}

static bool answer_system_call(long number, const long *words, long *result) {
  switch (number) {
    case SYS_sched_getaffinity:
      *result = rf_read_cores_as_kernel((pid_t)words[0], (size_t)words[1], (cpu_set_t *)words[2]);
      return true;
    case SYS_sched_setaffinity:
      *result = sched_setaffinity((pid_t)words[0], (size_t)words[1], (cpu_set_t *)words[2]);
      return true;
    case SYS_getpid:
    case SYS_gettid:
      *result = number == SYS_getpid ? getpid() : gettid();
      return true;
    case SYS_tgkill:
      *result = tgkill((pid_t)words[0], (pid_t)words[1], (int)words[2]);
      return true;
    case SYS_getcpu:
      *result = getcpu((unsigned *)words[0], (unsigned *)words[1]);
      return true;
    case SYS_getrandom:
      *result = getrandom((void *)words[0], (size_t)words[1], (unsigned)words[2]);
      return true;
    case SYS_statx:
      *result = statx((int)words[0], (const char *)words[1], (int)words[2], (unsigned)words[3],
                      (struct statx *)words[4]);
      return true;
    default:
      return false;
  }
}

// It is registered first, so it runs after the program's own handlers and destructors. The leak
// check is made here since LSan's own would come among those, and wait on a thread of its own.
static void at_exit(int status, void *unused) {
  (void)unused;
  if (!rf_is_runs_process()) return;
  if (rf_self != NULL) rf_report_childs_end();
  rf_sched_quit();
  rf_process.has_quit = true;
  if (status != 0) rf_note_last_words();
  rf_note_loaded_modules();
  bool gives_up = status != 0 && rf_record_excuses(&rf_share->record) != 0;
  if (gives_up) _exit(status);  // it need not have freed its memory
  if (__lsan_do_leak_check != NULL) __lsan_do_leak_check();
}

// TSan has no other hook for a fatal signal. It unwinds and reads files with its report's lock
// held, and at any point in there another thread could come to wait for that lock.
RF_INTERPOSE void __sanitizer_on_print(const char *text);

void __sanitizer_on_print(const char *text) {
  if (strstr(text, "ERROR: ThreadSanitizer") != NULL) rf_sched_leave();
}

static void note_thread(const rf_thread *created, const pthread_attr_t *attributes) {
  rf_inherit_cores(created, attributes);
  rf_inherit_mask(created, attributes);
}

void rf_process_set_up(void) {
  sanitizer_comes_first = is_defined_by_program("pthread_create");
  if (sanitizer_comes_first && rf_has_tsan()) {
    rf_give_up(
        "TSan is linked into the program, where it hides the thread calls from riffle: "
        "link it with `riffle cc -fsanitize=thread`, or with -shared-libsan");
  }
  rf_run_notes =
      mmap(NULL, sizeof *rf_run_notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (rf_run_notes == MAP_FAILED) rf_give_up("cannot map a page: %s", strerror(errno));
  rf_sched.check_descriptors = rf_listen_outside;
  rf_process.check_attributes = rf_check_cores;
  rf_process.note_thread = note_thread;
  rf_process.is_shared_with_child = is_shared_with_child;
  rf_process.answer_system_call = answer_system_call;
  rf_process.leads_outside = rf_leads_outside;
  rf_process.await_stream = rf_await_stream;
  rf_streams_set_up();
  rf_process.wait_for_ever = rf_hang_in_child;
  register_fork_handlers();
  on_exit(at_exit, NULL);
  rf_stall_set_up();
}

void rf_process_begin_run(void) {
  run_pid = rf_real_process_id();
  rf_stall_begin_run();
}

void rf_process_end_run(void) {
  rf_stall_end_run();
  run_pid = 0;
}

bool rf_is_run_numbered(pid_t process) {
  return run_pid == process;
}

bool rf_is_runs_process(void) {
  return run_pid == rf_real_process_id();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a name
#define NOTE_SHARING(kind)                                                             \
  RF_DECLARE_REAL(pthread_##kind##attr_setpshared);                                    \
  RF_INTERPOSE int pthread_##kind##attr_setpshared(pthread_##kind##attr_t *attributes, \
                                                   int shared) {                       \
    rf_process.shares_locks |= rf_self != NULL && shared == PTHREAD_PROCESS_SHARED;    \
    return RF_REAL(pthread_##kind##attr_setpshared)(attributes, shared);               \
  }                                                                                    \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

NOTE_SHARING(mutex);
NOTE_SHARING(rwlock);
NOTE_SHARING(barrier);
