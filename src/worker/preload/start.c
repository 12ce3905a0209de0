// The runtime that `riffle run` preloads. It turns the program into a worker just before its own
// constructors and `main` would run. The test that the worker serves is the rest of the program.
#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/preload.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/harness/worker.h"
#include "worker/preload/entropy.h"
#include "worker/preload/fork.h"
#include "worker/sched/real.h"

typedef int main_function(int count, char **words, char **environment);
int __libc_start_main(main_function *main, int count, char **words, main_function *init,
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);
RF_DECLARE_REAL(__libc_start_main);

static struct {
  main_function *main, *init;
  int count;
  char **words;
  void (*fini)(void), (*loader_fini)(void);
  void *stack_end;
} entry;

static void start_program(void) {
  RF_REAL(__libc_start_main)(entry.main, entry.count, entry.words, entry.init, entry.fini,
                             entry.loader_fini, entry.stack_end);
}

static void run_program(void) {
  rf_draw_spins();
  // Output that is made of random numbers could not be compared.
  rf_seed_entropy(rf_compares_output(&rf_share->job.terms) ? 0 : rf_draw(UINT32_MAX, "entropy"));
  start_program();
}

// By hand, since a program such as bash has a getenv and unsetenv of its own.
static char **find_variable(const char *name) {
  size_t length = strlen(name);
  for (char **each = environ; *each != NULL; each++) {
    if (strncmp(*each, name, length) == 0 && (*each)[length] == '=') return each;
  }
  return NULL;
}

static char *take_variable(const char *name) {
  char **slot = find_variable(name);
  char *taken = slot != NULL ? *slot : NULL;
  for (; slot != NULL && *slot != NULL; slot++) slot[0] = slot[1];
  return taken;
}

// The program sees the user's LD_PRELOAD, so the processes that it starts run natively.
static void restore_environment(void) {
  take_variable(RF_WORKER_VARIABLE);
  char *users = take_variable(RF_SAVED_PREFIX "LD_PRELOAD");
  char **preload = find_variable("LD_PRELOAD");
  if (users != NULL && preload != NULL) {
    *preload = users + strlen(RF_SAVED_PREFIX);
  } else {
    take_variable("LD_PRELOAD");
  }
}

static void look_up_real_functions(void) {
  extern rf_real_entry __start_rf_reals[], __stop_rf_reals[];
  for (rf_real_entry *each = __start_rf_reals; each < __stop_rf_reals; each++) {
    each->found = rf_find_next(each->name);
  }
}

static unsigned count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (tasks == NULL) return 1;
  unsigned count = 0;
  for (const struct dirent *task; (task = readdir(tasks)) != NULL;) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void serve(void) {
  rf_worker_attach();
  restore_environment();
  look_up_real_functions();
  if (count_threads() > 1) {
    rf_give_up("a shared library started a thread as it was loaded, before riffle could take over");
  }
  // One thread runs at a time, and a heap for each would only be slow to make in every run.
  mallopt(M_ARENA_MAX, 1);
  rf_fork_each_run();
  rf_worker_serve(run_program);
  rf_give_up("libFuzzer cannot drive a whole program");
}

RF_INTERPOSE int __libc_start_main(main_function *main, int count, char **words,
                                   main_function *init, void (*fini)(void),
                                   void (*loader_fini)(void), void *stack_end) {
  entry = (__typeof__(entry)){main, init, count, words, fini, loader_fini, stack_end};
  if (find_variable(RF_WORKER_VARIABLE) != NULL) serve();
  start_program();
  abort();
}
