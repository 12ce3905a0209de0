#include "supervisor/client/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool rf_confine_thread(void) {
  if (unshare(CLONE_NEWNET) != 0) return false;
  int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (control < 0) return false;
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
  bool is_up = ioctl(control, SIOCSIFFLAGS, &loopback) == 0;
  close(control);
  return is_up;
}

static bool write_setting(const char *path, const char *format, unsigned id) {
  int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool written = dprintf(file, format, id, id) > 0;
  close(file);
  return written;
}

// The user keeps their own ids, so the command loses the namespace's powers as it starts.
static bool enter_user_namespace(void) {
  unsigned user = geteuid();
  unsigned group = getegid();
  return unshare(CLONE_NEWUSER) == 0 && write_setting("/proc/self/setgroups", "deny", 0) &&
         write_setting("/proc/self/uid_map", "%u %u 1", user) &&
         write_setting("/proc/self/gid_map", "%u %u 1", group);
}

// There is no way back from a namespace, and some systems allow one but nothing in it.
static bool works_in_a_child(bool as_user) {
  pid_t child = fork();
  if (child == 0) _exit((!as_user || enter_user_namespace()) && rf_confine_thread() ? 0 : errno);
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return false;
  errno = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
  return status == 0;
}

bool rf_confinement_prepare(void) {
  return works_in_a_child(false) || (works_in_a_child(true) && enter_user_namespace());
}
