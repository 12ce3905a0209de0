// A socket that is bound to a path is a file too. The keeper borrows the socket to make the call.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/names.h"

typedef struct {
  int socket;
  mode_t umask;
  const char *host;
} borrowed;

// Gives RF_PASS_ON for an address that is no path.
static long walk_to_address(const rf_call *call, int flags, rf_walk *walk) {
  struct {
    struct sockaddr_un address;
    char end;
  } given = {0};
  size_t size = (socklen_t)call->words[2];
  walk->is_plain = true;
  if (size > sizeof given.address) return RF_PASS_ON;
  int error = rf_fetch(call, call->words[1], &given, size);
  if (error != 0) return error;
  const char *path = (const char *)&given + offsetof(struct sockaddr_un, sun_path);
  if (given.address.sun_family != AF_UNIX || path[0] == '\0') return RF_PASS_ON;
  return rf_walk_text(call, AT_FDCWD, path, flags, walk);
}

// Gives the descriptor or -errno.
static int borrow(const rf_call *call, const rf_entry *entry) {
  int process = (int)syscall(SYS_pidfd_open, rf_caller_status(call, "Tgid", 10), 0);
  int socket = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, (int)call->words[0], 0);
  int error = errno;
  if (process >= 0) close(process);
  if (socket >= 0 || error == EBADF) return socket >= 0 ? socket : -EBADF;
  return rf_refuse_at(call, "pidfd_getfd failed for the socket", entry, error);
}

static bool address_of(const char *host, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  RF_SET_TEXT(address->sun_path, host);
  errno = ENAMETOOLONG;
  return strlen(host) < sizeof address->sun_path;
}

static int bind_to(const char *host, const void *argument) {
  const borrowed *theirs = argument;
  struct sockaddr_un address;
  if (!address_of(host, &address)) return -1;
  mode_t own_mask = umask(theirs->umask);
  int result = bind(theirs->socket, (struct sockaddr *)&address, sizeof address);
  umask(own_mask);
  return result;
}

// A datagram carries its address where the filter cannot see it.
static bool takes_datagrams(int socket) {
  int type = 0;
  getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return type == SOCK_DGRAM;
}

long rf_on_bind(const rf_call *call) {
  rf_walk walk;
  long result = walk_to_address(call, AT_SYMLINK_NOFOLLOW | RF_WALK_TO_NAME, &walk);
  if (result != 0) return result;
  const borrowed theirs = {.socket = borrow(call, &walk.entry), .umask = rf_caller_umask(call)};
  if (theirs.socket < 0) return theirs.socket;
  result = takes_datagrams(theirs.socket)
               ? rf_refuse_at(call, "it binds a datagram socket to", &walk.entry, 0)
               : rf_add_name(call, &walk, bind_to, &theirs);
  close(theirs.socket);
  if (result == -ENAMETOOLONG) return rf_refuse(call, "TMPDIR is too long for a socket's path");
  return result == -EEXIST ? -EADDRINUSE : result;
}

static long connect_to(const rf_call *call, const void *argument) {
  (void)call;
  const borrowed *theirs = argument;
  struct sockaddr_un address;
  bool is_done = address_of(theirs->host, &address) &&
                 connect(theirs->socket, (struct sockaddr *)&address, sizeof address) == 0;
  return is_done ? 0 : -errno;
}

// It blocks only while the listener's queue is full, so it is first tried without blocking.
long rf_on_connect(const rf_call *call) {
  rf_walk walk;
  long result = walk_to_address(call, 0, &walk);
  if (walk.is_plain) return RF_PASS_ON;
  if (result != 0 || !walk.entry.exists) return result != 0 ? result : -ENOENT;
  int socket = borrow(call, &walk.entry);
  if (socket < 0) return socket;
  int flags = fcntl(socket, F_GETFL);
  fcntl(socket, F_SETFL, flags | O_NONBLOCK);
  result = connect_to(call, &(borrowed){.socket = socket, .host = walk.entry.host});
  fcntl(socket, F_SETFL, flags);
  if (result == -EAGAIN && (flags & O_NONBLOCK) == 0) {
    result = rf_answer_aside(call, connect_to, &(borrowed){socket, 0, walk.entry.host});
  }
  close(socket);
  return result;
}
