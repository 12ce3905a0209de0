#undef _FORTIFY_SOURCE
#include "worker/preload/peers.h"

#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "worker/preload/changes.h"
#include "worker/preload/ids.h"
#include "worker/preload/lines.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(open);
RF_DECLARE_REAL(close);
RF_DECLARE_REAL(fstat);
RF_DECLARE_REAL(poll);

typedef bool entry_test(const struct dirent64 *entry, const void *context);

// Not through opendir, which allocates.
static bool any_entry(const char *path, entry_test *test, const void *context) {
  int folder = RF_REAL(open)(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  _Alignas(struct dirent64) char bytes[2048];
  bool found = false;
  for (ssize_t got; !found && (got = getdents64(folder, bytes, sizeof bytes)) > 0;) {
    for (ssize_t at = 0; at < got && !found;) {
      const struct dirent64 *entry = (const void *)(bytes + at);
      found = entry->d_name[0] != '.' && test(entry, context);
      at += entry->d_reclen;
    }
  }
  if (folder >= 0) RF_REAL(close)(folder);
  return found;
}

static int file_named(const struct dirent64 *entry) {
  return (int)strtol(entry->d_name, NULL, 10);
}

static int access_of(int file) {
  return fcntl(file, F_GETFL) & O_ACCMODE;
}

static bool is_other_end_of_pipe(const struct dirent64 *entry, const void *context) {
  int end = *(const int *)context;
  int other = file_named(entry);
  struct stat ends[2];
  return RF_REAL(fstat)(end, &ends[0]) == 0 && RF_REAL(fstat)(other, &ends[1]) == 0 &&
         ends[0].st_ino == ends[1].st_ino && ends[0].st_dev == ends[1].st_dev &&
         (access_of(other) != access_of(end) || access_of(other) == O_RDWR);
}

// Both families keep it in the same place. It is 0 for any other.
static in_port_t port_of(int file, __typeof__(getsockname) *ask) {
  struct sockaddr_in6 address = {0};
  if (ask(file, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0) return 0;
  return address.sin6_family == AF_INET || address.sin6_family == AF_INET6 ? address.sin6_port : 0;
}

static bool has_port(const struct dirent64 *entry, const void *port) {
  return port_of(file_named(entry), getsockname) == *(const in_port_t *)port;
}

static bool has_peer_outside(int file) {
  in_port_t port = port_of(file, getpeername);
  if (port != 0) return !any_entry("/proc/thread-self/fd", has_port, &port);
  struct ucred peer = {0};
  getsockopt(file, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  return peer.pid != 0 && peer.pid != rf_real_process_id() && !rf_is_keeper(peer.pid);
}

static bool any_watched_file(int epoll, bool (*test)(int file)) {
  char path[48];
  snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", epoll);
  rf_line_reader lines;
  rf_open_lines(&lines, path);
  bool found = false;
  for (const char *line; !found && (line = rf_next_line(&lines)) != NULL;) {
    int file = strncmp(line, "tfd:", 4) == 0 ? (int)strtol(line + 4, NULL, 10) : epoll;
    found = file != epoll && test(file);
  }
  rf_close_lines(&lines);
  return found;
}

static bool is_anonymous(const struct stat *status) {
  return (status->st_mode & S_IFMT) == 0;
}

static bool has_hung_up(int file) {
  return RF_REAL(poll)(&(struct pollfd){.fd = file, .events = POLLRDHUP}, 1, 0) > 0;
}

// Looking is slow, and a program may idle on the same pipe or socket many times over.
bool rf_leads_outside(int file) {
  static ino_t inside[64];
  struct stat status;
  if (RF_REAL(fstat)(file, &status) != 0) return false;
  if (is_anonymous(&status)) return any_watched_file(file, rf_leads_outside);
  ino_t *known = &inside[status.st_ino % (sizeof inside / sizeof *inside)];
  if (*known == status.st_ino || has_hung_up(file)) return false;
  if (S_ISSOCK(status.st_mode)) {
    if (has_peer_outside(file)) return true;
  } else if (S_ISFIFO(status.st_mode)) {
    if (!any_entry("/proc/thread-self/fd", is_other_end_of_pipe, &file)) return true;
  }
  *known = status.st_ino;
  return false;
}

bool rf_may_lead_outside(int file) {
  struct stat status;
  if (RF_REAL(fstat)(file, &status) != 0) return false;
  if (is_anonymous(&status)) return any_watched_file(file, rf_may_lead_outside);
  if (has_hung_up(file)) return false;
  if (S_ISFIFO(status.st_mode))
    return !any_entry("/proc/thread-self/fd", is_other_end_of_pipe, &file);
  if (!S_ISSOCK(status.st_mode)) return false;
  if (port_of(file, getpeername) != 0) return has_peer_outside(file);
  int domain = AF_UNIX;
  getsockopt(file, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
  return domain != AF_UNIX || has_peer_outside(file);
}

static bool has_inode(const struct dirent64 *entry, const void *inode) {
  return entry->d_ino == *(const ino_t *)inode;
}

// A line of the map: range, permissions, offset, device, inode and path. A named semaphore is made
// under a passing name, so its path says nothing of whether it has one now.
static rf_sharing sharing_in(const char *line) {
  const char *field = strchr(line, ' ') + 1;
  if (field[3] != 's') return RF_PRIVATE_MEMORY;
  if (strstr(line, " (deleted)") == NULL) return RF_SHARED_BY_NAME;
  for (int skipped = 0; skipped < 3; skipped++) field = strchr(field, ' ') + 1;
  const ino_t inode = strtoull(field, NULL, 10);
  bool has_name = strstr(line, " /dev/shm/") != NULL && any_entry("/dev/shm", has_inode, &inode);
  return has_name ? RF_SHARED_BY_NAME : RF_SHARED_WITH_CHILDREN;
}

rf_sharing rf_sharing_of(const void *address) {
  rf_line_reader lines;
  rf_open_lines(&lines, "/proc/thread-self/maps");
  const char *line = NULL;
  while ((line = rf_next_line(&lines)) != NULL) {
    uintptr_t end = strtoull(strchr(line, '-') + 1, NULL, 16);
    if ((uintptr_t)address < end) break;
  }
  rf_sharing sharing = line != NULL ? sharing_in(line) : RF_PRIVATE_MEMORY;
  rf_close_lines(&lines);
  return sharing;
}
