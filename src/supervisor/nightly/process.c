#include "supervisor/nightly/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/console.h"

enum { POLL_US = 5000, SAVING_S = 30, CANNOT_RUN = 127, SIGNALLED = 128 };

static _Noreturn void become(const rf_process *process, int output, int errors, pid_t parent) {
  setsid();  // or Ctrl-C would reach it twice
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(CANNOT_RUN);
  if (process->is_quiet) dup2(errors, STDERR_FILENO);
  int input = open(process->input != NULL ? process->input : "/dev/null", O_RDONLY | O_CLOEXEC);
  if (input >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
      (process->folder == NULL || chdir(process->folder) == 0) &&
      (process->cores == NULL || sched_setaffinity(0, sizeof(cpu_set_t), process->cores) == 0)) {
    execvp(process->program, process->words);
  }
  rf_complain("cannot run %s: %s", process->program, strerror(errno));
  _exit(CANNOT_RUN);
}

static off_t size_of(int file) {
  struct stat status;
  return file >= 0 && fstat(file, &status) == 0 ? status.st_size : 0;
}

static off_t written_by(const rf_process *process, int output) {
  struct stat status;
  bool has_watched = process->watched != NULL && stat(process->watched, &status) == 0;
  return size_of(output) + (has_watched ? status.st_size : 0);
}

static void await(const rf_process *process, pid_t child, int output, rf_process_end *end) {
  double due_s = rf_now_s() + process->time_s;
  double heard_s = due_s;
  double kill_s = INFINITY;
  off_t written = 0;
  int status = 0;
  pid_t ended = 0;
  for (; (ended = waitpid(child, &status, WNOHANG)) == 0; usleep(POLL_US)) {
    double now_s = rf_now_s();
    off_t size = written_by(process, output);
    if (size != written) heard_s = fmax(now_s, due_s);
    written = size;
    if (now_s > kill_s) kill(-child, SIGKILL);
    if (end->was_stopped || (!rf_interrupted() && now_s < heard_s + process->silence_s)) continue;
    end->was_stopped = true;
    kill(child, SIGTERM);
    kill_s = now_s + (double)SAVING_S;
  }
  if (end->was_stopped) kill(-child, SIGKILL);  // what it had started
  if (ended < 0) return;
  end->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

// It closes the file.
static char *text_of(int file) {
  size_t size = (size_t)size_of(file);
  char *text = rf_allocate(size + 1, 1);
  if (file < 0) return text;
  if (pread(file, text, size, 0) < 0) text[0] = '\0';
  close(file);
  return text;
}

rf_process_end rf_run_process(const rf_process *process) {
  rf_process_end end = {.status = CANNOT_RUN};
  int output = memfd_create("output", MFD_CLOEXEC);
  int errors = memfd_create("errors", MFD_CLOEXEC);
  signal(SIGCHLD, SIG_DFL);  // if it is ignored, the status is lost
  fflush(NULL);
  pid_t parent = getpid();
  pid_t child = output >= 0 && errors >= 0 ? fork() : -1;
  if (child == 0) become(process, output, errors, parent);
  if (child < 0) rf_complain("cannot start %s: %s", process->program, strerror(errno));
  if (child > 0) await(process, child, output, &end);
  end.output = text_of(output);
  end.errors = text_of(errors);
  return end;
}

void rf_process_end_free(rf_process_end *end) {
  free(end->output);
  free(end->errors);
}
