#include "supervisor/program/files/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/program/files/calls.h"
#include "supervisor/program/files/changes.h"
#include "supervisor/program/files/filter.h"
#include "supervisor/program/files/scratch.h"
#include "supervisor/temporary.h"

#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

static char *filter_obstacle(int error) {
  const char *hint = error == EINVAL  ? " (it needs Linux 5.19)"
                     : error == EBUSY ? " (another program listens to this one's calls)"
                                      : "";
  return rf_format("the kernel refuses a seccomp listener: %s%s", strerror(error), hint);
}

static char *try_on_a_child(void) {
  pid_t child = fork();
  if (child < 0) return rf_format("fork failed: %s", strerror(errno));
  if (child == 0) {
    if (rf_install_filter(false) < 0) _exit(errno);
    raise(SIGSTOP);
    _exit(0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, WUNTRACED));
  if (WIFEXITED(status)) return filter_obstacle(WEXITSTATUS(status));
  if (!WIFSTOPPED(status)) return filter_obstacle(EPERM);
  const struct iovec word = {&status, sizeof status};
  int error = process_vm_readv(child, &word, 1, &word, 1, 0) < 0 ? errno : 0;
  kill(child, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
  return error != 0 ? rf_format("the kernel refuses process_vm_readv: %s", strerror(error)) : NULL;
}

char *rf_keeper_obstacle(void) {
  int lock = -1;
  char *scratch = rf_scratch_make(&lock);
  if (scratch == NULL) {
    return rf_format("no folder can be made in TMPDIR, %s: %s", rf_temporary_folder(),
                     strerror(errno));
  }
  rf_scratch_remove(scratch);
  free(scratch);
  close(lock);
  sighandler_t usual = signal(SIGCHLD, SIG_DFL);  // if it is ignored, a child leaves no status
  char *obstacle = try_on_a_child();
  signal(SIGCHLD, usual);
  return obstacle;
}

bool rf_keeper_prepare(rf_keeper *keeper) {
  keeper->listener = -1;
  return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, keeper->handover) == 0 &&
         (keeper->scratch = rf_scratch_make(&keeper->lock)) != NULL;
}

char *rf_keeper_release(rf_keeper *keeper) {
  close(keeper->handover[0]);
  close(keeper->handover[1]);
  close(keeper->lock);
  return keeper->scratch;
}

// Sends `file`, or if that is -1 receives one. Gives it, or -1.
static int hand_over(int socket, int file) {
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  struct cmsghdr *header = (struct cmsghdr *)control;
  *header = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &file, sizeof file);
  ssize_t size = file >= 0 ? sendmsg(socket, &message, MSG_NOSIGNAL)
                           : recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
  memcpy(&file, CMSG_DATA(header), sizeof file);
  return size == 1 ? file : -1;
}

bool rf_keeper_submit(rf_keeper *keeper) {
  int listener = rf_install_filter(keeper->child_has_thread != NULL);
  if (listener < 0 || hand_over(keeper->handover[1], listener) < 0) return false;
  close(listener);
  free(rf_keeper_release(keeper));
  return true;
}

void rf_keeper_begin(rf_keeper *keeper, pid_t worker) {
  close(keeper->handover[1]);
  keeper->listener = hand_over(keeper->handover[0], -1);
  close(keeper->handover[0]);
  // Since Linux 6.6 the keeper can run on its caller's core, which spares waking another.
  ioctl(keeper->listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
  keeper->worker = worker;
  keeper->umask = umask(0);
  struct stat parent = {0};
  fstatat(keeper->lock, "..", &parent, 0);
  keeper->scratch_parent = rf_id_of(&parent);
  rf_view_open(&keeper->view, keeper->scratch);
}

static bool is_spared(const rf_keeper *keeper, pid_t thread) {
  if (!keeper->spares_worker) return false;
  char path[48];
  snprintf(path, sizeof path, "/proc/%d/task/%d", keeper->worker, thread);
  return access(path, F_OK) == 0;
}

static void note_caller(rf_keeper *keeper, pid_t thread) {
  for (size_t i = keeper->caller_count; i > 0; i--) {
    if (keeper->callers[i - 1] == thread) return;
  }
  keeper->callers = rf_grow(keeper->callers, keeper->caller_count, sizeof thread);
  keeper->callers[keeper->caller_count++] = thread;
}

void rf_keeper_serve(rf_keeper *keeper) {
  struct seccomp_notif stopped = {0};
  if (ioctl(keeper->listener, SECCOMP_IOCTL_NOTIF_RECV, &stopped) != 0) return;
  rf_call call = {
      .keeper = keeper, .view = &keeper->view, .id = stopped.id, .thread = (pid_t)stopped.pid};
  if (is_spared(keeper, call.thread)) {
    rf_answer(&call, RF_PASS_ON);
    return;
  }
  // Calls are numbered in turn. A debugger's stops take some back, and have them made again.
  keeper->has_lost_a_call |=
      keeper->next_id != 0 && stopped.id != keeper->next_id && !keeper->spares_worker;
  keeper->next_id = stopped.id + 1;
  note_caller(keeper, call.thread);
  rf_answer(&call, rf_handle(&call, &stopped.data));
}

void rf_keeper_end(rf_keeper *keeper) {
  close(keeper->listener);
  rf_view_close(&keeper->view);
  rf_scratch_remove(keeper->scratch);
  close(keeper->lock);
  umask(keeper->umask);
  rf_changes_free(&keeper->listed);
  free(keeper->callers);
  free(keeper->helpers);
  free(keeper->scratch);
}
