#include "worker/preload/start.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/harness/worker.h"
#include "worker/preload/environment.h"
#include "worker/preload/fork.h"
#include "worker/preload/forkable.h"
#include "worker/preload/forked.h"
#include "worker/preload/late.h"
#include "worker/preload/start_up.h"
#include "worker/preload/traps/traps.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/model/native.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"

enum { SERVER_STACK_BYTES = 1 << 20 };

typedef int main_function(int count, char **words, char **environment);
int __libc_start_main(main_function *main, int count, char **words, main_function *init,
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);
RF_DECLARE_REAL(__libc_start_main);

static ucontext_t program, server;
static void *server_stack;
static bool has_job;

static void run_program(void) {
  rf_begin_start_up();
  setcontext(&program);
}

static void serve(void) {
  (has_job ? rf_worker_take_over_job : rf_worker_serve)(run_program);
  rf_give_up("libFuzzer cannot drive a whole program");
}

__attribute__((noreturn)) static void go_to_server(void) {
  getcontext(&server);
  server.uc_stack = (stack_t){.ss_sp = server_stack, .ss_size = SERVER_STACK_BYTES};
  makecontext(&server, serve, 0);
  setcontext(&server);
  abort();
}

static void serve_until_a_run(void) {
  RF_KEEP_ERRNO;
  volatile bool is_in_run = false;
  getcontext(&program);
  if (is_in_run) return;
  is_in_run = true;
  go_to_server();
}

void rf_serve_from_here(void) {
  has_job = true;
  serve_until_a_run();
}

void rf_serve_anew(void) {
  has_job = true;
  go_to_server();
}

static void look_up_real_functions(void) {
  extern rf_real_entry __start_rf_reals[], __stop_rf_reals[];
  for (rf_real_entry *each = __start_rf_reals; each < __stop_rf_reals; each++) {
    each->found = rf_find_next(each->name);
  }
}

static void become_worker(void) {
  rf_learn_layout();
  rf_worker_attach();
  rf_restore_environment();
  look_up_real_functions();
  if (rf_count_real_threads() > 1) {
    rf_give_up("a shared library started a thread without pthread_create, as it was loaded");
  }
  server_stack = mmap(NULL, SERVER_STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (server_stack == MAP_FAILED) rf_give_up("no memory for the fork server's stack");
  // One thread runs at a time, and a heap for each would only be slow to make in every run.
  mallopt(M_ARENA_MAX, 1);
  rf_release_native_locks();
  has_job = rf_arrive_by_exec();
  rf_fork_each_run();
  rf_traps_set_up();
  serve_until_a_run();
}

void rf_before_creating_thread(void) {
  if (rf_share == NULL && rf_is_meant_as_worker()) become_worker();
  if (rf_self == NULL) rf_schedule_forked_child();
  if (rf_self != NULL && rf_sched.is_starting) rf_note_early_thread();
  if (rf_self != NULL) rf_trap_inline_calls();
}

RF_INTERPOSE int __libc_start_main(main_function *main, int count, char **words,
                                   main_function *init, void (*fini)(void),
                                   void (*loader_fini)(void), void *stack_end) {
  if (rf_share == NULL && rf_is_meant_as_worker()) {
    become_worker();
  } else {
    rf_consider_starting_late();
  }
  return RF_REAL(__libc_start_main)(main, count, words, init, fini, loader_fini, stack_end);
}
