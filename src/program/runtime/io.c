// Reads and writes. A thread that would block in the kernel waits in the scheduler instead.
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "program/runtime/descriptors.h"
#include "program/runtime/entropy.h"
#include "program/runtime/timers.h"
#include "run/run.h"
#include "sched/model/cancel.h"
#include "sched/model/clock.h"
#include "sched/real.h"

ssize_t __read_chk(int file, void *bytes, size_t size, size_t room);
ssize_t __recv_chk(int file, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int file, void *bytes, size_t size, size_t room, int flags,
                       __SOCKADDR_ARG address, socklen_t *address_size);

RF_DECLARE_REAL(read);
RF_DECLARE_REAL(__read_chk);
RF_DECLARE_REAL(readv);
RF_DECLARE_REAL(recv);
RF_DECLARE_REAL(__recv_chk);
RF_DECLARE_REAL(recvfrom);
RF_DECLARE_REAL(__recvfrom_chk);
RF_DECLARE_REAL(recvmsg);
RF_DECLARE_REAL(write);
RF_DECLARE_REAL(writev);
RF_DECLARE_REAL(send);
RF_DECLARE_REAL(sendto);
RF_DECLARE_REAL(sendmsg);
RF_DECLARE_REAL(eventfd_read);
RF_DECLARE_REAL(eventfd_write);
RF_DECLARE_REAL(accept);
RF_DECLARE_REAL(accept4);
RF_DECLARE_REAL(close);

typedef enum { PLAIN_FILE, RANDOM_DEVICE, PIPE_OR_EVENT, SOCKET } file_kind;

typedef struct {
  int file;
  short direction;  // POLLIN or POLLOUT
  int flags;
  const void *site;
  file_kind kind;
  bool blocks;
} io_call;

static file_kind kind_of(int file) {
  struct stat status;
  if (fstat(file, &status) != 0) return PLAIN_FILE;
  if (S_ISSOCK(status.st_mode)) return SOCKET;
  if (S_ISFIFO(status.st_mode) || (status.st_mode & S_IFMT) == 0) return PIPE_OR_EVENT;
  return rf_is_random_device(&status) ? RANDOM_DEVICE : PLAIN_FILE;
}

static io_call describe(int file, short direction, int flags, const void *site) {
  io_call call = {file, direction, flags, site, kind_of(file), false};
  call.blocks = call.kind >= PIPE_OR_EVENT && (flags & (MSG_DONTWAIT | MSG_ERRQUEUE)) == 0 &&
                (fcntl(file, F_GETFL) & O_NONBLOCK) == 0;
  return call;
}

static uint64_t deadline_of(const io_call *call) {
  struct timeval limit = {0};
  if (call->kind == SOCKET) {
    int option = call->direction == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO;
    getsockopt(call->file, SOL_SOCKET, option, &limit, &(socklen_t){sizeof limit});
  }
  if (limit.tv_sec == 0 && limit.tv_usec == 0) return RF_NEVER;
  return rf_deadline_after(&(struct timespec){limit.tv_sec, limit.tv_usec * 1000});
}

// A point, and any wait. False, with errno set, if a socket's own timeout ended that. Output has no
// point, since logs would only lengthen the schedule, and signal handlers write there.
static bool await_turn(const io_call *call) {
  if (call->blocks) {
    struct pollfd file = {.fd = call->file, .events = call->direction};
    if (rf_await_descriptors(&file, 1, deadline_of(call), call->site) != 0) return true;
    errno = EAGAIN;
    return false;
  }
  if (call->kind >= PIPE_OR_EVENT) {
    rf_descriptor_point(call->site);
  } else if (call->file != STDOUT_FILENO && call->file != STDERR_FILENO) {
    rf_file_point(call->site);
  }
  rf_cancellation_point(rf_self);
  return true;
}

static ssize_t moved(ssize_t size) {
  if (size <= 0) return size;
  rf_share->tally.progress++;
  rf_end_spin(rf_self);
  rf_sched_note_progress();
  rf_wake_ready_threads();
  return size;
}

static size_t size_of(const struct msghdr *message) {
  size_t size = 0;
  for (size_t i = 0; i < message->msg_iovlen; i++) size += message->msg_iov[i].iov_len;
  return size;
}

// What is left of the buffer in which the first `done` bytes end. Some must be left.
static struct iovec piece_after(const struct msghdr *message, size_t done) {
  const struct iovec *piece = message->msg_iov;
  for (; done >= piece->iov_len; piece++) done -= piece->iov_len;
  return (struct iovec){(char *)piece->iov_base + done, piece->iov_len - done};
}

// ---- reading

static ssize_t read_after_turn(int file, void *bytes, size_t size, const void *site) {
  const io_call call = describe(file, POLLIN, 0, site);
  if (!await_turn(&call)) return -1;
  ssize_t got = moved(RF_REAL(read)(file, bytes, size));
  if (call.kind != RANDOM_DEVICE || got < 0) return got;
  rf_fill_with_entropy(bytes, size);
  return (ssize_t)size;
}

RF_INTERPOSE ssize_t read(int file, void *bytes, size_t size) {
  if (!rf_io_is_scheduled() || size == 0) return RF_REAL(read)(file, bytes, size);
  return read_after_turn(file, bytes, size, RF_SITE);
}

RF_INTERPOSE ssize_t __read_chk(int file, void *bytes, size_t size, size_t room) {
  if (!rf_io_is_scheduled() || size == 0 || size > room) {
    return RF_REAL(__read_chk)(file, bytes, size, room);
  }
  return read_after_turn(file, bytes, size, RF_SITE);
}

RF_INTERPOSE int eventfd_read(int file, eventfd_t *count) {
  if (!rf_io_is_scheduled()) return RF_REAL(eventfd_read)(file, count);
  return read_after_turn(file, count, sizeof *count, RF_SITE) == sizeof *count ? 0 : -1;
}

static bool await_input(int file, const void *site) {
  const io_call call = describe(file, POLLIN, 0, site);
  return await_turn(&call);
}

RF_INTERPOSE ssize_t readv(int file, const struct iovec *pieces, int count) {
  if (!rf_io_is_scheduled()) return RF_REAL(readv)(file, pieces, count);
  return await_input(file, RF_SITE) ? moved(RF_REAL(readv)(file, pieces, count)) : -1;
}

static bool waits_for_all(const io_call *call) {
  if (!call->blocks || (call->flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL) return false;
  int type = 0;
  getsockopt(call->file, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return type == SOCK_STREAM;
}

static ssize_t receive(int file, struct msghdr *message, int flags, const void *site) {
  const io_call call = describe(file, POLLIN, flags, site);
  if (call.kind == SOCKET && !await_turn(&call)) return -1;
  if (!waits_for_all(&call)) return moved(RF_REAL(recvmsg)(file, message, flags));
  ssize_t done = moved(RF_REAL(recvmsg)(file, message, flags & ~MSG_WAITALL));
  while (done > 0 && (size_t)done < size_of(message) && await_turn(&call)) {
    struct iovec piece = piece_after(message, (size_t)done);
    ssize_t more = moved(RF_REAL(recv)(file, piece.iov_base, piece.iov_len, flags & ~MSG_WAITALL));
    if (more <= 0) break;
    done += more;
  }
  return done;
}

static ssize_t receive_from(int file, struct iovec piece, int flags, void *address,
                            socklen_t *address_size, const void *site) {
  struct msghdr message = {.msg_name = address, .msg_iov = &piece, .msg_iovlen = 1};
  bool wants_address = address != NULL && address_size != NULL;
  if (wants_address) message.msg_namelen = *address_size;
  ssize_t got = receive(file, &message, flags, site);
  if (wants_address && got >= 0) *address_size = message.msg_namelen;
  return got;
}

RF_INTERPOSE ssize_t recvmsg(int file, struct msghdr *message, int flags) {
  if (!rf_io_is_scheduled()) return RF_REAL(recvmsg)(file, message, flags);
  return receive(file, message, flags, RF_SITE);
}

RF_INTERPOSE ssize_t recv(int file, void *bytes, size_t size, int flags) {
  if (!rf_io_is_scheduled()) return RF_REAL(recv)(file, bytes, size, flags);
  return receive_from(file, (struct iovec){bytes, size}, flags, NULL, NULL, RF_SITE);
}

RF_INTERPOSE ssize_t __recv_chk(int file, void *bytes, size_t size, size_t room, int flags) {
  if (!rf_io_is_scheduled() || size > room) {
    return RF_REAL(__recv_chk)(file, bytes, size, room, flags);
  }
  return receive_from(file, (struct iovec){bytes, size}, flags, NULL, NULL, RF_SITE);
}

RF_INTERPOSE ssize_t recvfrom(int file, void *restrict bytes, size_t size, int flags,
                              __SOCKADDR_ARG address, socklen_t *restrict address_size) {
  if (!rf_io_is_scheduled()) {
    return RF_REAL(recvfrom)(file, bytes, size, flags, address, address_size);
  }
  return receive_from(file, (struct iovec){bytes, size}, flags, address.__sockaddr__, address_size,
                      RF_SITE);
}

RF_INTERPOSE ssize_t __recvfrom_chk(int file, void *bytes, size_t size, size_t room, int flags,
                                    __SOCKADDR_ARG address, socklen_t *address_size) {
  if (!rf_io_is_scheduled() || size > room) {
    return RF_REAL(__recvfrom_chk)(file, bytes, size, room, flags, address, address_size);
  }
  return receive_from(file, (struct iovec){bytes, size}, flags, address.__sockaddr__, address_size,
                      RF_SITE);
}

RF_INTERPOSE int accept(int file, __SOCKADDR_ARG address, socklen_t *restrict size) {
  if (rf_io_is_scheduled() && !await_input(file, RF_SITE)) return -1;
  return RF_REAL(accept)(file, address, size);
}

RF_INTERPOSE int accept4(int file, __SOCKADDR_ARG address, socklen_t *restrict size, int flags) {
  if (rf_io_is_scheduled() && !await_input(file, RF_SITE)) return -1;
  return RF_REAL(accept4)(file, address, size, flags);
}

// ---- writing

// A pipe that polls as writable has room for PIPE_BUF bytes. A socket takes what it has room for.
static ssize_t write_some(const io_call *call, const struct msghdr *message, size_t done) {
  int flags = call->flags | MSG_DONTWAIT;
  if (done == 0 && call->kind == SOCKET) return RF_REAL(sendmsg)(call->file, message, flags);
  if (done == 0 && (!call->blocks || size_of(message) <= PIPE_BUF)) {
    const struct iovec *pieces = message->msg_iov;
    if (message->msg_iovlen == 1)
      return RF_REAL(write)(call->file, pieces->iov_base, pieces->iov_len);
    return RF_REAL(writev)(call->file, pieces, (int)message->msg_iovlen);
  }
  struct iovec piece = piece_after(message, done);
  if (call->kind == SOCKET) return RF_REAL(send)(call->file, piece.iov_base, piece.iov_len, flags);
  return RF_REAL(write)(call->file, piece.iov_base,
                        piece.iov_len < PIPE_BUF ? piece.iov_len : PIPE_BUF);
}

static ssize_t write_all(const io_call *call, const struct msghdr *message) {
  size_t done = 0;
  while (await_turn(call)) {
    ssize_t more = moved(write_some(call, message, done));
    if (!call->blocks) return more;
    if (more < 0 && errno != EAGAIN) break;
    if (more > 0) done += (size_t)more;
    if (more >= 0 && done == size_of(message)) return (ssize_t)done;
  }
  return done > 0 ? (ssize_t)done : -1;
}

// Like a semaphore's post, a write that may wake a reader has a point on each side.
static ssize_t transmit(int file, const struct msghdr *message, int flags, const void *site) {
  const io_call call = describe(file, POLLOUT, flags, site);
  ssize_t written = write_all(&call, message);
  if (written > 0 && call.kind >= PIPE_OR_EVENT) rf_step(rf_self, RF_OP_POSTED, NULL, site);
  return written;
}

#define ONE_PIECE(bytes, size) .msg_iov = &(struct iovec){(void *)(bytes), size}, .msg_iovlen = 1

RF_INTERPOSE ssize_t write(int file, const void *bytes, size_t size) {
  if (!rf_io_is_scheduled()) return RF_REAL(write)(file, bytes, size);
  return transmit(file, &(struct msghdr){ONE_PIECE(bytes, size)}, 0, RF_SITE);
}

RF_INTERPOSE int eventfd_write(int file, eventfd_t count) {
  if (!rf_io_is_scheduled()) return RF_REAL(eventfd_write)(file, count);
  const struct msghdr message = {ONE_PIECE(&count, sizeof count)};
  return transmit(file, &message, 0, RF_SITE) == sizeof count ? 0 : -1;
}

RF_INTERPOSE ssize_t writev(int file, const struct iovec *pieces, int count) {
  if (!rf_io_is_scheduled() || count <= 0) return RF_REAL(writev)(file, pieces, count);
  const struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = (size_t)count};
  return transmit(file, &message, 0, RF_SITE);
}

// On anything but a socket, the real call fails at once.
static bool can_send(int file) {
  return rf_io_is_scheduled() && kind_of(file) == SOCKET;
}

RF_INTERPOSE ssize_t send(int file, const void *bytes, size_t size, int flags) {
  if (!can_send(file)) return RF_REAL(send)(file, bytes, size, flags);
  return transmit(file, &(struct msghdr){ONE_PIECE(bytes, size)}, flags, RF_SITE);
}

RF_INTERPOSE ssize_t sendto(int file, const void *bytes, size_t size, int flags,
                            __CONST_SOCKADDR_ARG address, socklen_t address_size) {
  if (!can_send(file)) return RF_REAL(sendto)(file, bytes, size, flags, address, address_size);
  const struct msghdr message = {.msg_name = (void *)address.__sockaddr__,
                                 .msg_namelen = address_size,
                                 ONE_PIECE(bytes, size)};
  return transmit(file, &message, flags, RF_SITE);
}

RF_INTERPOSE ssize_t sendmsg(int file, const struct msghdr *message, int flags) {
  if (!can_send(file)) return RF_REAL(sendmsg)(file, message, flags);
  return transmit(file, message, flags, RF_SITE);
}

RF_INTERPOSE int close(int file) {
  if (!rf_io_is_scheduled()) return RF_REAL(close)(file);
  rf_file_point(RF_SITE);
  rf_forget_timer(file);
  int result = RF_REAL(close)(file);
  rf_wake_ready_threads();
  return result;
}
