#include "supervisor/process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/process/debug.h"
#include "supervisor/process/sanitizer_options.h"
#include "supervisor/process/worker_guard.h"

const char *rf_symbolizer(void) {
  static const char *const names[] = {"llvm-symbolizer-19", "llvm-symbolizer", "llvm-symbolizer-21",
                                      "llvm-symbolizer-20", "llvm-symbolizer-18"};
  static char *found;
  if (found != NULL) return found;
  // A build tree links to its own toolchain's, which may not be in PATH.
  found = rf_beside_riffle("libexec/llvm-symbolizer");
  if (access(found, X_OK) == 0) return found;
  free(found);
  found = NULL;
  for (size_t i = 0; i < RF_COUNT(names) && found == NULL; i++) found = rf_find_program(names[i]);
  return found;
}

static char **command_line(const rf_launch *launch) {
  size_t count = 0;
  while (launch->arguments != NULL && launch->arguments[count] != NULL) count++;
  char **words = rf_allocate(count + 2, sizeof *words);
  words[0] = rf_target_binary(launch->target, launch->sanitizer);
  for (size_t i = 0; i < count; i++) words[i + 1] = launch->arguments[i];
  return words;
}

// On failure, it gives the path that it could not run.
static const char *become_worker(const rf_launch *launch) {
  const rf_whole_program *program = launch->target->program;
  rf_set_sanitizer_options(launch);
  if (launch->gdb != NULL) {
    rf_become_debugger(launch);
    return launch->gdb;
  }
  if (program != NULL) {
    rf_become_program(program);
    return program->path;
  }
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0) dup2(nothing, STDIN_FILENO);
  char **words = command_line(launch);
  execv(words[0], words);
  return words[0];
}

static const char *become_test(rf_launch launch, const rf_test_terms *test) {
  rf_target target = *launch.target;
  rf_whole_program program = *target.program;
  if (!rf_narrow_to_test(&program, test)) return target.program->tested;
  target.program = &program;
  launch.target = &target;
  return become_worker(&launch);
}

static pid_t fork_with_keeper(const rf_launch *launch, rf_child *child) {
  rf_keeper keeper = {.left_file = child->left_file,
                      .progress = &child->shared->tally.progress,
                      .spares_worker = launch->gdb != NULL};
  const rf_test_terms *test = &child->shared->job.terms.test;
  if (rf_is_test(test) && test->framework == RF_NO_FRAMEWORK) {
    keeper.child_has_thread = &child->shared->program.child_has_thread;
  }
  if (!rf_keeper_prepare(&keeper)) return -1;
  pid_t pid = rf_fork_guarded(&keeper, launch->gdb != NULL, &child->worker);
  if (pid != 0) {
    child->scratch = rf_keeper_release(&keeper);
  } else if (!rf_keeper_submit(&keeper)) {
    dprintf(child->output_file, RF_CANNOT_ISOLATE "\n", strerror(errno));
    _exit(127);
  }
  return pid;
}

static pid_t fork_worker(const rf_launch *launch, rf_child *child) {
  const rf_whole_program *program = launch->target->program;
  if (program != NULL && !program->uses_real_files) return fork_with_keeper(launch, child);
  // A debugger needs the terminal, and ends what it started by itself.
  if (launch->gdb != NULL) return child->worker = fork();
  return rf_fork_guarded(NULL, false, &child->worker);
}

pid_t rf_spawn_worker(const rf_launch *launch, int socket, rf_child *child) {
  pid_t pid = fork_worker(launch, child);
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  if (launch->gdb == NULL) {
    dup2(child->output_file, STDOUT_FILENO);
    dup2(child->output_file, STDERR_FILENO);
  }
  // Out of the way first, in case one already has the other's number.
  socket = fcntl(socket, F_DUPFD_CLOEXEC, RF_WORKER_MEMORY + 1);
  int memory = fcntl(child->memory, F_DUPFD_CLOEXEC, RF_WORKER_MEMORY + 1);
  dup2(socket, RF_WORKER_SOCKET);
  dup2(memory, RF_WORKER_MEMORY);
  setenv(RF_WORKER_VARIABLE, "1", 1);
  const rf_test_terms *test = &child->shared->job.terms.test;
  bool is_test = rf_is_test(test) && launch->target->program != NULL;
  const char *path = is_test ? become_test(*launch, test) : become_worker(launch);
  fprintf(stderr, "cannot run %s: %s\n", path, strerror(errno));
  _exit(127);
}
