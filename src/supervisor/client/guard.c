#include "supervisor/client/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "supervisor/client/run_folder.h"
#include "supervisor/process/processes.h"
#include "supervisor/temporary.h"

enum { SOCKET = 3 };

typedef struct {
  int output[2];
  int errors[2];
  int socket[2];
} channels;

static void tell_riffle(int number) {
  send(SOCKET, &number, sizeof number, MSG_NOSIGNAL);
}

static int hear(int descriptor, int otherwise) {
  int number = 0;
  ssize_t size = 0;
  while ((size = read(descriptor, &number, sizeof number)) < 0 && errno == EINTR) continue;
  return size == sizeof number ? number : otherwise;
}

// A copy of a server's socket would keep that connection open, so only four descriptors stay.
static void arrange_descriptors(const channels *ends) {
  int kept[] = {open("/dev/null", O_RDONLY), ends->output[1], ends->errors[1], ends->socket[1]};
  for (int i = 0; i <= SOCKET; i++) kept[i] = fcntl(kept[i], F_DUPFD, SOCKET + 1);
  for (int i = 0; i <= SOCKET; i++) dup2(kept[i], i);
  closefrom(SOCKET + 1);
  fcntl(SOCKET, F_SETFD, FD_CLOEXEC);
}

// Gives the command's id, or an errno negated.
static pid_t launch(char *const *command, char *const *environment) {
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) != 0) return -errno;
  pid_t id = fork();
  if (id < 0) return -errno;
  if (id == 0) {
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvpe(command[0], command, environment);
    int cause = errno;
    _exit(write(failure[1], &cause, sizeof cause) < 0 ? 126 : 127);
  }
  close(failure[1]);
  int cause = hear(failure[0], 0);
  close(failure[0]);
  return cause == 0 ? id : -cause;
}

__attribute__((noreturn)) static void stand_guard(const channels *ends, char *const *command,
                                                  char *const *environment, const char *folder) {
  rf_become_guard("client-guard");
  arrange_descriptors(ends);
  pid_t id = launch(command, environment);
  tell_riffle(id);
  if (id > 0) {
    rf_await_child(id, SOCKET);
    kill(-id, SIGKILL);
  }
  tell_riffle(rf_end_descendants(id));
  rf_remove_folder(folder);
  _exit(0);
}

bool rf_guard_start(rf_guard *guard, char *const *command, char *const *environment,
                    const char *folder) {
  channels ends = {{-1, -1}, {-1, -1}, {-1, -1}};
  bool connected = pipe2(ends.output, O_CLOEXEC) == 0 && pipe2(ends.errors, O_CLOEXEC) == 0 &&
                   socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.socket) == 0;
  pid_t id = connected ? fork() : -1;
  if (id == 0) stand_guard(&ends, command, environment, folder);
  int cause = errno;
  close(ends.output[1]);
  close(ends.errors[1]);
  close(ends.socket[1]);
  *guard = (rf_guard){id, 0, ends.output[0], ends.errors[0], ends.socket[0]};
  guard->group = id > 0 ? hear(guard->socket, -ECHILD) : -cause;
  if (guard->group > 0) return true;
  rf_guard_finish(guard);
  errno = -guard->group;
  return false;
}

int rf_guard_finish(rf_guard *guard) {
  shutdown(guard->socket, SHUT_WR);
  int status = hear(guard->socket, -1);
  if (guard->id > 0) waitpid(guard->id, NULL, 0);
  close(guard->output);
  close(guard->errors);
  close(guard->socket);
  return status;
}
