// What reads and writes share. A thread that would block in the kernel waits in the scheduler.
#ifndef RIFFLE_WORKER_PRELOAD_IO_H
#define RIFFLE_WORKER_PRELOAD_IO_H

#include <sys/socket.h>
#include <sys/stat.h>

#include "worker/preload/descriptors.h"

// Those from RF_PIPE on can make a call wait. An event is an eventfd, a timer or the like.
typedef enum { RF_PLAIN_FILE, RF_RANDOM_DEVICE, RF_PIPE, RF_EVENT, RF_SOCKET } rf_file_kind;

typedef struct {
  struct pollfd file;  // its event is POLLIN or POLLOUT
  int flags;
  const void *site;
  struct stat status;
  rf_file_kind kind;
  bool blocks;
} rf_io_call;

rf_io_call rf_describe_call(int file, short direction, int flags, const void *site);
// A point, and any wait. False, with errno set, if a socket's own timeout or a signal ended that.
// See rf_descriptor_wait for the rest.
bool rf_await_turn(rf_io_call *call, bool (*ends_at_once)(void *context), void *context);
// The descriptor on which to make the real call.
static inline int rf_file_of(const rf_io_call *call) {
  return rf_file_in_hand(call->file.fd);
}
// See rf_process_hooks.
bool rf_await_stream(int file, short direction, size_t *size, const void *site);
// It passes on the result of a real call, and wakes those that it may concern.
ssize_t rf_note_transfer(ssize_t size);

size_t rf_size_of_message(const struct msghdr *message);
// What is left of the buffer in which the first `done` bytes end. Some must be left.
struct iovec rf_piece_after(const struct msghdr *message, size_t done);

#endif
