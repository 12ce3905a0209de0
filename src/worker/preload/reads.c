// Reading, receiving and accepting.
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "worker/faults/faults.h"
#include "worker/preload/entropy.h"
#include "worker/preload/io.h"
#include "worker/sched/real.h"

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
RF_DECLARE_REAL(eventfd_read);
RF_DECLARE_REAL(accept);
RF_DECLARE_REAL(accept4);

typedef struct {
  rf_io_call call;
  size_t size;
} reading;

// A peek takes nothing, and fails in the ways that the call itself would.
static bool socket_answers_at_once(const reading *asked) {
  char byte = 0;
  int flags = asked->call.flags | MSG_PEEK | MSG_DONTWAIT;
  RF_KEEP_ERRNO;
  ssize_t got = RF_REAL(recv)(rf_file_of(&asked->call), &byte, asked->size > 0, flags);
  return got < 0 ? errno != EAGAIN : got == 0 || (flags & MSG_OOB) != 0;
}

// A read of nothing tells whether an event can be read at all. None is smaller than a count.
static bool event_fails_at_once(const reading *asked) {
  if (asked->size < sizeof(eventfd_t)) return true;
  RF_KEEP_ERRNO;
  return RF_REAL(readv)(rf_file_of(&asked->call), NULL, 0) < 0;
}

static bool answers_at_once(void *context) {
  const reading *asked = context;
  if (asked->call.kind == RF_SOCKET) return socket_answers_at_once(asked);
  return asked->call.kind == RF_EVENT && event_fails_at_once(asked);
}

static bool await_input(reading *asked) {
  return rf_await_turn(&asked->call, answers_at_once, asked);
}

static ssize_t read_after_turn(int file, void *bytes, size_t size, const void *site) {
  RF_KEEP_FILES_IN_HAND;
  reading asked = {rf_describe_call(file, POLLIN, 0, site), size};
  if (!await_input(&asked)) return -1;
  if (rf_read_fails("read", rf_file_of(&asked.call), &size, 0, site)) return -1;
  ssize_t got = rf_note_transfer(RF_REAL(read)(rf_file_of(&asked.call), bytes, size));
  if (asked.call.kind != RF_RANDOM_DEVICE || got < 0) return got;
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

RF_INTERPOSE ssize_t readv(int file, const struct iovec *pieces, int count) {
  if (!rf_io_is_scheduled()) return RF_REAL(readv)(file, pieces, count);
  RF_KEEP_FILES_IN_HAND;
  const struct msghdr message = {.msg_iov = (struct iovec *)pieces,
                                 .msg_iovlen = count > 0 && count <= IOV_MAX ? (size_t)count : 0};
  reading asked = {rf_describe_call(file, POLLIN, 0, RF_SITE), rf_size_of_message(&message)};
  if (asked.size == 0) asked.call.blocks = false;
  if (!await_input(&asked)) return -1;
  if (rf_read_fails("readv", rf_file_of(&asked.call), NULL, 0, RF_SITE)) return -1;
  return rf_note_transfer(RF_REAL(readv)(rf_file_of(&asked.call), pieces, count));
}

static int option_of(const rf_io_call *call, int option) {
  int value = 0;
  getsockopt(rf_file_of(call), SOL_SOCKET, option, &value, &(socklen_t){sizeof value});
  return value;
}

static bool waits_for_all(const rf_io_call *call) {
  return call->blocks && (call->flags & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) == MSG_WAITALL &&
         option_of(call, SO_TYPE) == SOCK_STREAM;
}

static ssize_t receive(int file, struct msghdr *message, bool owns_piece, int flags,
                       const void *site) {
  RF_KEEP_FILES_IN_HAND;
  rf_io_call call = rf_describe_call(file, POLLIN, flags, site);
  if (call.kind != RF_SOCKET || message->msg_iovlen > IOV_MAX) {
    return RF_REAL(recvmsg)(file, message, flags);
  }
  reading asked = {call, rf_size_of_message(message)};
  if (!await_input(&asked)) return -1;
  // The buffer of any but recvmsg is described by riffle, and may be said to be smaller.
  size_t *size = owns_piece ? &message->msg_iov->iov_len : NULL;
  if (rf_read_fails("recv", rf_file_of(&call), size, flags, site)) return -1;
  bool wants_all = waits_for_all(&call);
  if (wants_all) flags &= ~MSG_WAITALL;
  ssize_t done = rf_note_transfer(RF_REAL(recvmsg)(rf_file_of(&call), message, flags));
  while (wants_all && done > 0 && (size_t)done < asked.size && await_input(&asked)) {
    struct iovec piece = rf_piece_after(message, (size_t)done);
    ssize_t more = RF_REAL(recv)(rf_file_of(&call), piece.iov_base, piece.iov_len, flags);
    if (rf_note_transfer(more) <= 0) break;
    done += more;
  }
  return done;
}

static ssize_t receive_from(int file, struct iovec piece, int flags, void *address,
                            socklen_t *address_size, const void *site) {
  struct msghdr message = {.msg_name = address, .msg_iov = &piece, .msg_iovlen = 1};
  bool wants_address = address != NULL && address_size != NULL;
  if (wants_address) message.msg_namelen = *address_size;
  ssize_t got = receive(file, &message, true, flags, site);
  if (wants_address && got >= 0) *address_size = message.msg_namelen;
  return got;
}

RF_INTERPOSE ssize_t recvmsg(int file, struct msghdr *message, int flags) {
  if (!rf_io_is_scheduled()) return RF_REAL(recvmsg)(file, message, flags);
  return receive(file, message, false, flags, RF_SITE);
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

static int accept_after_turn(int file, __SOCKADDR_ARG address, socklen_t *size, int flags,
                             const void *site) {
  RF_KEEP_FILES_IN_HAND;
  rf_io_call call = rf_describe_call(file, POLLIN, 0, site);
  call.blocks = call.blocks && (flags & ~(SOCK_CLOEXEC | SOCK_NONBLOCK)) == 0 &&
                option_of(&call, SO_ACCEPTCONN) != 0;
  if (!rf_await_turn(&call, NULL, NULL)) return -1;
  return RF_REAL(accept4)(rf_file_of(&call), address, size, flags);
}

RF_INTERPOSE int accept(int file, __SOCKADDR_ARG address, socklen_t *restrict size) {
  if (!rf_io_is_scheduled()) return RF_REAL(accept)(file, address, size);
  return accept_after_turn(file, address, size, 0, RF_SITE);
}

RF_INTERPOSE int accept4(int file, __SOCKADDR_ARG address, socklen_t *restrict size, int flags) {
  if (!rf_io_is_scheduled()) return RF_REAL(accept4)(file, address, size, flags);
  return accept_after_turn(file, address, size, flags, RF_SITE);
}

RF_ALIAS(read, __read);
