// Reads, writes and polls. A thread that would block in the kernel waits in the scheduler instead.
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/runtime/descriptors.h"
#include "run/run.h"
#include "sched/model/clock.h"
#include "sched/real.h"

ssize_t __read_chk(int file, void *bytes, size_t size, size_t room);

RF_DECLARE_REAL(read);
RF_DECLARE_REAL(__read_chk);
RF_DECLARE_REAL(write);
RF_DECLARE_REAL(recv);
RF_DECLARE_REAL(send);
RF_DECLARE_REAL(accept);
RF_DECLARE_REAL(close);
RF_DECLARE_REAL(poll);
RF_DECLARE_REAL(select);
RF_DECLARE_REAL(epoll_wait);

static bool is_scheduled(void) {
  return rf_self != NULL && rf_self->quiet == 0;
}

// Pipes, sockets and eventfds, as against files and devices, which no thread waits for another on.
static bool is_channel(int file) {
  struct stat status;
  if (fstat(file, &status) != 0) return false;
  return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || (status.st_mode & S_IFMT) == 0;
}

static bool would_wait(int file, int flags) {
  return (flags & MSG_DONTWAIT) == 0 && (fcntl(file, F_GETFL) & O_NONBLOCK) == 0;
}

static void await_file(int file, short events, int flags, const void *site) {
  if (!is_channel(file)) return;
  if (would_wait(file, flags)) {
    rf_await_descriptors(&(struct pollfd){.fd = file, .events = events}, 1, RF_NEVER, site);
  } else {
    rf_descriptor_point(site);
  }
}

static ssize_t moved(ssize_t size) {
  if (size <= 0) return size;
  rf_share->tally.progress++;
  rf_end_spin(rf_self);
  rf_sched_note_progress();
  rf_wake_ready_threads();
  return size;
}

RF_INTERPOSE ssize_t read(int file, void *bytes, size_t size) {
  if (!is_scheduled() || size == 0) return RF_REAL(read)(file, bytes, size);
  await_file(file, POLLIN, 0, RF_SITE);
  return moved(RF_REAL(read)(file, bytes, size));
}

RF_INTERPOSE ssize_t __read_chk(int file, void *bytes, size_t size, size_t room) {
  if (!is_scheduled() || size == 0) return RF_REAL(__read_chk)(file, bytes, size, room);
  await_file(file, POLLIN, 0, RF_SITE);
  return moved(RF_REAL(__read_chk)(file, bytes, size, room));
}

RF_INTERPOSE ssize_t recv(int file, void *bytes, size_t size, int flags) {
  if (!is_scheduled()) return RF_REAL(recv)(file, bytes, size, flags);
  await_file(file, POLLIN, flags, RF_SITE);
  return moved(RF_REAL(recv)(file, bytes, size, flags));
}

RF_INTERPOSE int accept(int file, __SOCKADDR_ARG address, socklen_t *restrict size) {
  if (is_scheduled()) await_file(file, POLLIN, 0, RF_SITE);
  return RF_REAL(accept)(file, address, size);
}

// A pipe that polls as writable has room for PIPE_BUF bytes. A socket takes what it has room for.
static ssize_t write_some(int file, const char *bytes, size_t size, int flags) {
  int saved_errno = errno;
  ssize_t sent = RF_REAL(send)(file, bytes, size, flags | MSG_DONTWAIT);
  if (sent >= 0 || errno != ENOTSOCK) return sent;
  errno = saved_errno;
  return RF_REAL(write)(file, bytes, size < PIPE_BUF ? size : PIPE_BUF);
}

static ssize_t write_all(int file, const char *bytes, size_t size, int flags, const void *site) {
  size_t done = 0;
  do {
    rf_await_descriptors(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, RF_NEVER, site);
    ssize_t more = moved(write_some(file, bytes + done, size - done, flags));
    if (more < 0 && errno != EAGAIN) return done > 0 ? (ssize_t)done : -1;
    if (more > 0) done += (size_t)more;
  } while (done < size);
  return (ssize_t)done;
}

RF_INTERPOSE ssize_t write(int file, const void *bytes, size_t size) {
  if (!is_scheduled()) return RF_REAL(write)(file, bytes, size);
  if (is_channel(file)) {
    if (would_wait(file, 0)) return write_all(file, bytes, size, 0, RF_SITE);
    rf_descriptor_point(RF_SITE);
  }
  return moved(RF_REAL(write)(file, bytes, size));
}

RF_INTERPOSE ssize_t send(int file, const void *bytes, size_t size, int flags) {
  if (!is_scheduled() || !is_channel(file)) return RF_REAL(send)(file, bytes, size, flags);
  if (would_wait(file, flags)) return write_all(file, bytes, size, flags, RF_SITE);
  rf_descriptor_point(RF_SITE);
  return moved(RF_REAL(send)(file, bytes, size, flags));
}

RF_INTERPOSE int close(int file) {
  int result = RF_REAL(close)(file);
  if (is_scheduled()) rf_wake_ready_threads();
  return result;
}

static uint64_t deadline_in(int timeout_ms) {
  if (timeout_ms < 0) return RF_NEVER;
  return rf_deadline_after(&(struct timespec){timeout_ms / 1000, timeout_ms % 1000 * 1000000L});
}

RF_INTERPOSE int poll(struct pollfd *files, nfds_t count, int timeout_ms) {
  if (!is_scheduled()) return RF_REAL(poll)(files, count, timeout_ms);
  return rf_await_descriptors(files, count, deadline_in(timeout_ms), RF_SITE);
}

RF_INTERPOSE int epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms) {
  if (!is_scheduled()) return RF_REAL(epoll_wait)(epoll, events, count, timeout_ms);
  struct pollfd file = {.fd = epoll, .events = POLLIN};
  rf_await_descriptors(&file, 1, deadline_in(timeout_ms), RF_SITE);
  return RF_REAL(epoll_wait)(epoll, events, count, 0);
}

static int event_if_in(const fd_set *set, int file, int event) {
  return set != NULL && FD_ISSET(file, set) ? event : 0;
}

RF_INTERPOSE int select(int count, fd_set *restrict reads, fd_set *restrict writes,
                        fd_set *restrict errors, struct timeval *restrict timeout) {
  if (!is_scheduled()) return RF_REAL(select)(count, reads, writes, errors, timeout);
  struct pollfd files[FD_SETSIZE];
  nfds_t watched = 0;
  for (int file = 0; file < count && file < FD_SETSIZE; file++) {
    int events = event_if_in(reads, file, POLLIN) | event_if_in(writes, file, POLLOUT) |
                 event_if_in(errors, file, POLLPRI);
    if (events != 0) files[watched++] = (struct pollfd){.fd = file, .events = (short)events};
  }
  uint64_t deadline_ns =
      timeout != NULL
          ? rf_deadline_after(&(struct timespec){timeout->tv_sec, timeout->tv_usec * 1000})
          : RF_NEVER;
  int ready = rf_await_descriptors(files, watched, deadline_ns, RF_SITE);
  if (ready == 0 && timeout != NULL) *timeout = (struct timeval){0};
  return RF_REAL(select)(count, reads, writes, errors, &(struct timeval){0});
}
