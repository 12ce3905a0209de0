#include "supervisor/process/debug.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/process/runner.h"

static void add_order(rf_words *line, char *order) {
  rf_words_add(line, "-ex");
  rf_words_add(line, order);
}

// The runtime must reach the program alone, and not gdb or its shell. If standard input was the
// program's, gdb reads from the terminal.
static void prepare_program(rf_words *line, const rf_whole_program *program) {
  char *input = program->input >= 0
                    ? rf_format("/proc/%d/fd/%d", program->input_holder, program->input)
                    : rf_format("/dev/null");
  char *libraries =
      rf_format("%s:%s", program->runtime, program->stand_in ? program->stand_in : "");
  add_order(line, "handle SIGILL nostop noprint");  // the runtime's traps
  add_order(line, "set follow-fork-mode child");
  add_order(line, rf_format("set exec-wrapper <%s env LD_PRELOAD=%s ASAN_OPTIONS=\"$ASAN_OPTIONS:"
                            "verify_asan_link_order=0:detect_leaks=0\"",
                            input, rf_shell_quote(libraries)));
  int terminal = isatty(STDIN_FILENO) ? -1 : open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal >= 0) dup2(terminal, STDIN_FILENO);
}

void rf_become_debugger(const rf_launch *launch) {
  const rf_whole_program *program = launch->target->program;
  rf_words line = {0};
  rf_words_add(&line, (char *)launch->gdb);
  rf_words_add(&line, "-quiet");
  rf_words_add(&line, "-directory");  // riffle's own binaries name their sources from its checkout
  rf_words_add(&line, rf_beside_riffle(".."));
  if (program != NULL) prepare_program(&line, program);
  add_order(&line, "set print thread-events off");
  add_order(&line, "set breakpoint pending on");
  add_order(&line, "break rf_breakpoint");
  add_order(&line, "run");
  add_order(&line, "info threads");
  rf_words_add(&line, "--args");
  rf_words_add(&line,
               program ? program->path : rf_target_binary(launch->target, launch->sanitizer));
  for (size_t i = 1; program != NULL && program->words[i] != NULL; i++) {
    rf_words_add(&line, program->words[i]);
  }
  execv(launch->gdb, line.items);
}

static void set_job(rf_child *child, const rf_case *debugged, uint32_t break_at) {
  rf_job *job = &child->shared->job;
  rf_child_give(child, debugged);
  job->kind = debugged->scheduled ? RF_JOB_CASE : RF_JOB_STRESS;
  job->keep_scenario = true;
  job->run_limit = UINT64_MAX;
  job->backend = RF_BACKEND_THREADS;
  job->break_at = break_at;
  job->debugged = true;
  job->trace = true;       // it is what names the threads
  job->skip_leaks = true;  // LeakSanitizer cannot run under a debugger
  if (debugged->rule[0] != '\0') rf_rule_list_add(&job->filter.only, debugged->rule);
}

// A worker takes one byte for its job, so these let the user `run` again.
static void allow_reruns(const rf_child *child) {
  char jobs[1000];
  memset(jobs, 'J', sizeof jobs);
  send(child->socket, jobs, sizeof jobs, MSG_NOSIGNAL);
}

// Ctrl-C is gdb's. The process is left for rf_child_close to reap.
static bool await_debugger(pid_t pid) {
  signal(SIGINT, SIG_IGN);
  siginfo_t ending = {0};
  while (waitid(P_PID, (id_t)pid, &ending, WEXITED | WNOWAIT) < 0 && errno == EINTR) continue;
  return ending.si_code == CLD_EXITED && ending.si_status != 127;
}

bool rf_debug(const char *gdb, const rf_target *target, rf_sanitizer sanitizer,
              const rf_case *debugged, uint32_t break_at) {
  RF_SCOPED_BY(rf_runner_close) rf_runner runner;
  rf_runner_open(&runner, &(rf_launch){.target = target, .sanitizer = sanitizer, .gdb = gdb}, true);
  set_job(&runner.child, debugged, break_at);
  fflush(NULL);
  rf_child_submit(&runner.child, &runner.launch);
  allow_reruns(&runner.child);
  bool ran = await_debugger(runner.child.pid);
  if (!ran) rf_complain("%s did not run to its end", gdb);
  return ran;
}
