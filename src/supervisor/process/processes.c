#include "supervisor/process/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// Fields of a stat file, numbered as in proc(5).
enum { FIELD_PARENT = 4, FIELD_GROUP = 5, FIELD_FIRST_TIME = 14, FIELD_LAST_TIME = 17 };

typedef struct {
  pid_t id;
  char state;
  long long fields[FIELD_LAST_TIME + 1];
} task;

static bool read_task(DIR *folder, const char *name, task *read_into) {
  char text[512];
  snprintf(text, sizeof text, "%s/stat", name);
  int base = dirfd(folder);
  int file = base < 0 ? -1 : openat(base, text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = '\0';
  // The program's name stands in brackets, and may hold any character.
  char *at = strrchr(text, ')');
  if (at == NULL || strlen(at) < 3) return false;
  *read_into = (task){.id = (pid_t)strtol(name, NULL, 10), .state = at[2]};
  at += 3;
  for (int i = FIELD_PARENT; i <= FIELD_LAST_TIME; i++) read_into->fields[i] = strtoll(at, &at, 10);
  return true;
}

// Closes the folder when it has no more.
static bool next_task(DIR *folder, task *next) {
  if (folder == NULL) return false;
  for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    bool is_task = entry->d_name[0] >= '1' && entry->d_name[0] <= '9';
    if (is_task && read_task(folder, entry->d_name, next)) return true;
  }
  closedir(folder);
  return false;
}

bool rf_has_thread_in(pid_t process, const char *states) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/task", process);
  bool has = false;
  task thread;
  for (DIR *folder = opendir(path); next_task(folder, &thread);) {
    has |= strchr(states, thread.state) != NULL;
  }
  return has;
}

rf_group_activity rf_read_group_activity(pid_t group) {
  rf_group_activity activity = {0};
  long long ticks = 0;
  task process;
  for (DIR *folder = opendir("/proc"); next_task(folder, &process);) {
    if (process.fields[FIELD_GROUP] != group) continue;
    for (int i = FIELD_FIRST_TIME; i <= FIELD_LAST_TIME; i++) ticks += process.fields[i];
    activity.busy |= rf_has_thread_in(process.id, "RD");
  }
  activity.cpu_s = (double)ticks / (double)sysconf(_SC_CLK_TCK);
  return activity;
}

// An id cannot be reused before its parent reaps it.
static void kill_own_children(void) {
  task process;
  for (DIR *folder = opendir("/proc"); next_task(folder, &process);) {
    if (process.fields[FIELD_PARENT] == getpid()) kill(process.id, SIGKILL);
  }
}

sigset_t rf_become_guard(const char *name) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &usual);
  signal(SIGCHLD, SIG_DFL);
  setpgid(0, 0);
  prctl(PR_SET_NAME, name);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  return usual;
}

static bool has_ended(pid_t child) {
  for (;;) {
    siginfo_t ended = {0};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || ended.si_pid == child) return ended.si_pid != 0;
    waitpid(ended.si_pid, NULL, 0);
  }
}

void rf_serve_child(pid_t child, int source, void (*serve)(void *context), void *context) {
  sigset_t heard;
  sigemptyset(&heard);
  sigaddset(&heard, SIGCHLD);
  sigaddset(&heard, SIGTERM);
  struct pollfd sources[] = {{.fd = source, .events = POLLIN},
                             {.fd = signalfd(-1, &heard, 0), .events = POLLIN}};
  for (bool is_over = sources[1].fd < 0 || has_ended(child); !is_over;) {
    struct signalfd_siginfo signal;
    if (poll(sources, 2, -1) < 0) continue;
    if (sources[0].revents != 0 && serve == NULL) return;
    if (serve != NULL && (sources[0].revents & POLLIN) != 0) serve(context);
    if ((sources[0].revents & POLLHUP) != 0) sources[0].fd = -1;
    if (sources[1].revents == 0) continue;
    is_over = read(sources[1].fd, &signal, sizeof signal) < 0 || signal.ssi_signo != SIGCHLD ||
              has_ended(child);
  }
}

void rf_await_child(pid_t child, int socket) {
  rf_serve_child(child, socket, NULL, NULL);
}

// Each child that dies leaves its own to this process. It gives up on one that it may not kill.
int rf_end_descendants(pid_t child) {
  enum { SWEEP_PAUSE_MS = 2, MAX_SWEEPS = 2500 };
  int child_status = -1;
  for (int sweeps = 0; sweeps < MAX_SWEEPS;) {
    int status = 0;
    pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended < 0) break;
    if (ended == child) child_status = status;
    if (ended > 0) continue;
    kill_own_children();
    poll(NULL, 0, SWEEP_PAUSE_MS);
    sweeps++;
  }
  return child_status;
}
