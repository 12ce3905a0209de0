#include "supervisor/program/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "supervisor/console.h"
#include "supervisor/process/runner.h"

enum { SILENCE_MS = 100, MAX_PIPED_BYTES = 256 << 20 };

static bool complain(const char *cause) {
  rf_complain("cannot keep standard input for every run: %s", cause);
  return false;
}

// A pipe may be one that riffle merely inherited, which will never end. So a run on an empty file
// shows, by the file's access time, whether the program reads its input at all.
static bool reads_input(const rf_target *target, int empty) {
  if (futimens(empty, (struct timespec[]){{0}, {.tv_nsec = UTIME_OMIT}}) != 0) return true;
  rf_runner runner;
  const rf_launch launch = {.target = target, .sanitizer = rf_first_sanitizer(target->sanitizers)};
  rf_runner_open(&runner, &launch, false);
  runner.job->kind = RF_JOB_CASE;
  rf_child_give(&runner.child, &(rf_case){.scheduled = true, .fair_from = 1});
  rf_run_job(&runner);
  rf_runner_close(&runner);
  struct stat status;
  return fstat(empty, &status) != 0 || status.st_atim.tv_sec != 0;
}

static bool is_silent(void) {
  return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, SILENCE_MS) == 0;
}

static bool copy_to_end(int copy) {
  char bytes[1 << 16];
  for (size_t total = 0; total <= MAX_PIPED_BYTES;) {
    poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
    if (rf_interrupted()) return complain("interrupted");
    if (got == 0) return true;
    if (got < 0 || write(copy, bytes, (size_t)got) != got) return complain(strerror(errno));
    total += (size_t)got;
  }
  return complain("a pipe may carry 256 MiB at most; give a file");
}

static bool take_pipe(const rf_target *target, rf_whole_program *program) {
  program->input_is_pipe = true;
  program->input = memfd_create("input", MFD_CLOEXEC);
  if (program->input < 0) return complain(strerror(errno));
  if (is_silent()) {
    if (!reads_input(target, program->input)) return true;
    rf_say("%s: waiting for standard input to end\n", target->name);
  }
  return copy_to_end(program->input);
}

bool rf_take_standard_input(const rf_target *target, rf_whole_program *program) {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0 || isatty(STDIN_FILENO)) return true;
  if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) return take_pipe(target, program);
  program->input = STDIN_FILENO;
  off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  program->input_offset = offset > 0 ? offset : 0;
  return true;
}
