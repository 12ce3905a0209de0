#include "drive/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/util.h"
#include "case/memory.h"
#include "drive/debug.h"
#include "drive/files.h"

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

// The user's own options come first: these must win, or a finding could go unseen.
static void add_options(const char *variable, const char *own, const rf_launch *launch) {
  const char *users = getenv(variable);
  const char *symbolizer = launch->symbolize ? rf_symbolizer() : NULL;
  char *where = symbolizer != NULL ? rf_format(":external_symbolizer_path='%s'", symbolizer) : NULL;
  char *options =
      rf_format("%s:%s:log_path=stderr:color=never:print_summary=1:symbolize=%d%s",
                users != NULL ? users : "", own, launch->symbolize, where != NULL ? where : "");
  setenv(variable, options, 1);
  free(options);
  free(where);
}

static void set_environment(const rf_launch *launch) {
  setenv(RF_WORKER_VARIABLE, "1", 1);
  add_options("ASAN_OPTIONS",
              launch->symbolize ? "detect_leaks=1" : "detect_leaks=1:malloc_context_size=2",
              launch);
  add_options("LSAN_OPTIONS", "detect_leaks=1", launch);
  add_options("TSAN_OPTIONS", "halt_on_error=1:report_bugs=1", launch);
  add_options("UBSAN_OPTIONS", "halt_on_error=1", launch);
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

pid_t rf_spawn_worker(const rf_launch *launch, int socket, int memory, int output) {
  pid_t pid = fork();
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  if (launch->gdb == NULL) {
    setpgid(0, 0);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  // Out of the way first, in case one already has the other's number.
  socket = fcntl(socket, F_DUPFD_CLOEXEC, RF_WORKER_MEMORY + 1);
  memory = fcntl(memory, F_DUPFD_CLOEXEC, RF_WORKER_MEMORY + 1);
  dup2(socket, RF_WORKER_SOCKET);
  dup2(memory, RF_WORKER_MEMORY);
  set_environment(launch);
  const char *path = become_worker(launch);
  fprintf(stderr, "cannot run %s: %s\n", path, strerror(errno));
  _exit(127);
}
