// Writing and sending. A descriptor that does not poll as writable may still have room, so a write
// is tried before it waits.
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "worker/faults/faults.h"
#include "worker/preload/io.h"
#include "worker/preload/stamps.h"
#include "worker/preload/timers.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(write);
RF_DECLARE_REAL(writev);
RF_DECLARE_REAL(send);
RF_DECLARE_REAL(sendto);
RF_DECLARE_REAL(sendmsg);
RF_DECLARE_REAL(eventfd_write);
RF_DECLARE_REAL(open);
RF_DECLARE_REAL(close);
RF_DECLARE_REAL(fstat);

typedef struct {
  rf_io_call call;
  const struct msghdr *message;
  size_t size, done;
  bool is_tried;  // by a try that stands for this turn's write, and gave these
  ssize_t result;
  int error;
} writing;

static ssize_t write_whole(int file, const struct msghdr *message) {
  const struct iovec *pieces = message->msg_iov;
  if (message->msg_iovlen == 1) return RF_REAL(write)(file, pieces->iov_base, pieces->iov_len);
  return RF_REAL(writev)(file, pieces, (int)message->msg_iovlen);
}

static ssize_t send_what_fits(const writing *asked) {
  int file = rf_file_of(&asked->call);
  int flags = asked->call.flags | MSG_DONTWAIT;
  if (asked->done == 0) return RF_REAL(sendmsg)(file, asked->message, flags);
  struct iovec piece = rf_piece_after(asked->message, asked->done);
  return RF_REAL(send)(file, piece.iov_base, piece.iov_len, flags);
}

// The pipe is opened anew, since a child may share the flags of the descriptor that is at hand.
static ssize_t pipe_what_fits(const writing *asked) {
  char path[48];
  snprintf(path, sizeof path, "/proc/thread-self/fd/%d", rf_file_of(&asked->call));
  int file = RF_REAL(open)(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  ssize_t written = file >= 0 ? write_whole(file, asked->message) : -1;
  if (file >= 0) RF_REAL(close)(file);
  if (written < 0) errno = EAGAIN;
  return written;
}

// The kernel puts a write's odd bytes in the pipe's last page if they fit, and else in a new one.
// A large write goes in pieces, which must fill the same pages, or the pipe would be full too soon.
static size_t *last_page_bytes(const writing *asked) {
  static size_t pipes[64];
  return &pipes[asked->call.status.st_ino % RF_COUNT(pipes)];
}

static bool odd_bytes_fit(const writing *asked, size_t size) {
  return size % PIPE_BUF != 0 && *last_page_bytes(asked) + size % PIPE_BUF <= PIPE_BUF;
}

static void note_if_drained(const writing *asked) {
  int unread = 0;
  ioctl(rf_file_of(&asked->call), FIONREAD, &unread);
  if (unread == 0) *last_page_bytes(asked) = PIPE_BUF;
}

static void note_last_page(const writing *asked, size_t written) {
  size_t *bytes = last_page_bytes(asked);
  if (odd_bytes_fit(asked, written)) {
    *bytes = written < PIPE_BUF ? *bytes + written : PIPE_BUF;
  } else {
    *bytes = written % PIPE_BUF != 0 ? written % PIPE_BUF : PIPE_BUF;
  }
}

// A pipe that polls as writable has room for PIPE_BUF bytes.
static ssize_t write_some(const writing *asked) {
  const rf_io_call *call = &asked->call;
  if (call->kind == RF_SOCKET) return send_what_fits(asked);
  if (asked->done == 0 && (!call->blocks || asked->size <= PIPE_BUF)) {
    return write_whole(rf_file_of(call), asked->message);
  }
  struct iovec piece = rf_piece_after(asked->message, asked->done);
  size_t size = odd_bytes_fit(asked, piece.iov_len) ? piece.iov_len % PIPE_BUF : PIPE_BUF;
  return RF_REAL(write)(rf_file_of(call), piece.iov_base,
                        piece.iov_len < size ? piece.iov_len : size);
}

// Later turns of one call wait to be woken, as they do in the kernel.
static bool try_anyway(void *context) {
  writing *asked = context;
  if (asked->done > 0) return false;
  // Of the events, only an eventfd can be written to, and it is full only in theory.
  if (asked->call.kind == RF_EVENT) return asked->size != sizeof(eventfd_t);
  RF_KEEP_ERRNO;
  asked->result = asked->call.kind == RF_SOCKET ? send_what_fits(asked) : pipe_what_fits(asked);
  asked->error = errno;
  asked->is_tried = asked->result >= 0 || errno != EAGAIN;
  return asked->is_tried;
}

static ssize_t take_turn(writing *asked) {
  bool is_pipe = asked->call.kind == RF_PIPE;
  if (is_pipe) note_if_drained(asked);
  ssize_t written = asked->is_tried ? asked->result : write_some(asked);
  if (asked->is_tried && written < 0) errno = asked->error;
  asked->is_tried = false;
  if (is_pipe && written > 0) note_last_page(asked, (size_t)written);
  return written;
}

static ssize_t write_all(writing *asked) {
  RF_KEEP_FILES_IN_HAND;
  while (rf_await_turn(&asked->call, try_anyway, asked)) {
    ssize_t more = rf_note_transfer(take_turn(asked));
    if (!asked->call.blocks) return more;
    if (more < 0 && errno != EAGAIN) break;
    if (more > 0) asked->done += (size_t)more;
    if (more >= 0 && (asked->done == asked->size || asked->call.kind == RF_EVENT)) {
      return (ssize_t)asked->done;
    }
  }
  return asked->done > 0 ? (ssize_t)asked->done : -1;
}

// Like a semaphore's post, a write that may wake a reader has a point on each side.
static ssize_t transmit(int file, const struct msghdr *message, int flags, const void *site) {
  // The eventfd that stands in for a timer would take the write.
  if (rf_is_timer(file)) return rf_through_errno(EINVAL);
  bool is_one_piece = message->msg_iovlen == 1;
  struct iovec piece = is_one_piece ? *message->msg_iov : (struct iovec){0};
  if (rf_write_fails("write", file, is_one_piece ? &piece.iov_len : NULL, site)) return -1;
  struct msghdr allowed = *message;
  if (is_one_piece) allowed.msg_iov = &piece;
  writing asked = {.call = rf_describe_call(file, POLLOUT, flags, site),
                   .message = &allowed,
                   .size = rf_size_of_message(&allowed)};
  ssize_t written = write_all(&asked);
  if (written <= 0) return written;
  if (asked.call.kind >= RF_PIPE) {
    rf_step(rf_self, RF_OP_POSTED, NULL, site);
  } else if (file != STDOUT_FILENO && file != STDERR_FILENO) {
    rf_stamp_change(&asked.call.status);
  }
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
  if (!rf_io_is_scheduled() || count <= 0 || count > IOV_MAX)
    return RF_REAL(writev)(file, pieces, count);
  const struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = (size_t)count};
  return transmit(file, &message, 0, RF_SITE);
}

// On anything but a socket, the real call fails at once.
static bool can_send(int file) {
  struct stat status;
  return rf_io_is_scheduled() && RF_REAL(fstat)(file, &status) == 0 && S_ISSOCK(status.st_mode);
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
  if (!can_send(file) || message->msg_iovlen > IOV_MAX)
    return RF_REAL(sendmsg)(file, message, flags);
  return transmit(file, message, flags, RF_SITE);
}

RF_ALIAS(write, __write);
RF_ALIAS(send, __send);
