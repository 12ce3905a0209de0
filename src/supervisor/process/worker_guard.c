#include "supervisor/process/worker_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "supervisor/process/processes.h"

static void die_with(pid_t parent, int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(1);
}

__attribute__((noreturn)) static void end_with_status(int status) {
  if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
  int fatal = WIFSIGNALED(status) ? WTERMSIG(status) : SIGKILL;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, fatal);
  prctl(PR_SET_DUMPABLE, 0);
  signal(fatal, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(fatal);
  _exit(1);
}

static void serve(void *keeper) {
  rf_keeper_serve(keeper);
}

// A copy of a socket would hide that its other holder has gone.
static void close_all_but(const rf_keeper *keeper) {
  int last = keeper != NULL ? MAX(keeper->listener, MAX(keeper->lock, keeper->left_file)) : -1;
  for (int each = 0; each < last; each++) {
    if (each != keeper->listener && each != keeper->lock && each != keeper->left_file) close(each);
  }
  closefrom(last + 1);
}

// It returns only in the worker.
static void stand_guard(pid_t supervisor, int channel, rf_keeper *keeper, bool shares_terminal) {
  sigset_t usual = rf_become_guard("worker-guard");
  if (shares_terminal) setpgid(0, getpgid(supervisor));
  die_with(supervisor, SIGTERM);
  pid_t guard = getpid();
  pid_t worker = fork();
  if (worker < 0) _exit(1);
  if (worker == 0) {
    if (!shares_terminal) setpgid(0, 0);
    die_with(guard, SIGKILL);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return;
  }
  bool is_heard = write(channel, &worker, sizeof worker) == sizeof worker;
  if (keeper != NULL) rf_keeper_begin(keeper, worker);
  close_all_but(keeper);
  if (is_heard) rf_serve_child(worker, keeper != NULL ? keeper->listener : -1, serve, keeper);
  kill(-worker, SIGKILL);
  kill(worker, SIGKILL);
  waitid(P_PID, (id_t)worker, &(siginfo_t){0}, WEXITED | WNOWAIT);
  int status = rf_end_descendants(worker);
  if (keeper != NULL) rf_keeper_end(keeper);
  end_with_status(status);
}

pid_t rf_fork_guarded(rf_keeper *keeper, bool shares_terminal, pid_t *worker) {
  int channel[2];
  if (pipe2(channel, O_CLOEXEC) != 0) return -1;
  pid_t supervisor = getpid();
  pid_t guard = fork();
  if (guard == 0) stand_guard(supervisor, channel[1], keeper, shares_terminal);
  close(channel[1]);
  if (guard > 0 && TEMP_FAILURE_RETRY(read(channel[0], worker, sizeof *worker)) != sizeof *worker) {
    waitpid(guard, NULL, 0);
    errno = EAGAIN;
    guard = -1;
  }
  close(channel[0]);
  return guard;
}
