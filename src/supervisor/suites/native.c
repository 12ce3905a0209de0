#include "supervisor/suites/native.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/process/worker_guard.h"
#include "supervisor/program/env_prefix.h"
#include "supervisor/program/test_command.h"
#include "supervisor/program/whole_program.h"

enum { MOST_BYTES = 256 << 20, TICK_MS = 50 };

char *rf_text_of_file(int file) {
  size_t size = (size_t)MIN(MAX(lseek(file, 0, SEEK_END), 0), MOST_BYTES);
  return rf_read_printable(file, 0, size);
}

static void ask_for_listing(const rf_native_command *command) {
  setenv(RF_LISTING_VARIABLE, command->listing, 1);
  const char *library = rf_framework_library(command->framework);
  if (library == NULL) return;
  rf_preload(library);
  const char *options = getenv("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS", rf_format("%s:verify_asan_link_order=0", options ? options : ""), 1);
}

__attribute__((noreturn)) static void become(const rf_native_command *command, int output,
                                             int errors) {
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0) dup2(nothing, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(command->keeps_errors_apart ? errors : output, STDERR_FILENO);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  char *const *words = rf_apply_env_prefix(command->words);
  if (words != NULL) {
    rf_set_framework_variables(command->framework);
    if (command->selector != NULL) setenv(RF_SELECTOR_VARIABLE, command->selector, 1);
    if (command->listing != NULL) ask_for_listing(command);
    execvp(words[0], words);
  }
  fprintf(stderr, "cannot run %s: %s\n", command->words[rf_env_prefix_length(command->words)],
          strerror(errno));
  _exit(127);
}

// What is begun after Ctrl-C is there to clean up.
static void await(pid_t process, const rf_native_command *command, int output, rf_native_run *run) {
  bool was_interrupted = rf_interrupted();
  struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
  double deadline_s = rf_now_s() + command->limit_s;
  while (waitpid(process, &run->status, WNOHANG) == 0) {
    bool floods = lseek(output, 0, SEEK_END) > MOST_BYTES;
    if (!run->was_cut_off &&
        (rf_interrupted() != was_interrupted || rf_now_s() > deadline_s || floods)) {
      run->was_cut_off = true;
      kill(command->leaves_processes ? -process : process, SIGTERM);
    }
    poll(&end, 1, TICK_MS);
  }
  if (end.fd >= 0) close(end.fd);
}

static int make_file(void) {
  int file = memfd_create("output", MFD_CLOEXEC);
  fcntl(file, F_SETFL, O_APPEND);
  return file;
}

rf_native_run rf_run_natively(const rf_native_command *command) {
  int output = make_file();
  int errors = make_file();
  pid_t unused = 0;
  pid_t process = command->leaves_processes ? fork() : rf_fork_guarded(NULL, false, &unused);
  if (process >= 0 && command->leaves_processes) setpgid(process, 0);
  if (process == 0) become(command, output, errors);
  rf_native_run run = {.status = W_EXITCODE(127, 0)};
  if (process < 0) dprintf(output, "cannot start a process: %s\n", strerror(errno));
  if (process > 0) await(process, command, output, &run);
  run.output = rf_text_of_file(output);
  run.errors = rf_text_of_file(errors);
  close(output);
  close(errors);
  return run;
}

void rf_free_native_run(rf_native_run *run) {
  free(run->output);
  free(run->errors);
  *run = (rf_native_run){0};
}

char *rf_describe_ending(const rf_native_run *run) {
  if (run->was_cut_off)
    return rf_format("%s", rf_interrupted() ? "was interrupted" : "did not end");
  if (WIFSIGNALED(run->status)) return rf_format("died: %s", strsignal(WTERMSIG(run->status)));
  return rf_format("exited with status %d", WEXITSTATUS(run->status));
}

char *rf_last_words_of(const rf_native_run *run) {
  RF_SCOPED char *both = rf_format("%s%s", run->output, run->errors);
  char *tail = rf_output_tail(both);
  if (tail == NULL) return rf_format("%s", "");
  if (tail[strlen(tail) - 1] != '\n') rf_append(&tail, "\n");
  return tail;
}
