#include "worker/preload/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "worker/harness/run.h"
#include "worker/preload/entropy.h"
#include "worker/preload/peers.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(fstat);
RF_DECLARE_REAL(poll);

static rf_file_kind kind_of(const struct stat *status) {
  if (S_ISSOCK(status->st_mode)) return RF_SOCKET;
  if (S_ISFIFO(status->st_mode)) return RF_PIPE;
  if ((status->st_mode & S_IFMT) == 0) return RF_EVENT;
  return rf_is_random_device(status) ? RF_RANDOM_DEVICE : RF_PLAIN_FILE;
}

// A call against the way that a descriptor was opened fails at once.
static bool can_block(int file, short direction) {
  int mode = fcntl(file, F_GETFL);
  return (mode & (O_NONBLOCK | O_PATH)) == 0 &&
         (mode & O_ACCMODE) != (direction == POLLIN ? O_WRONLY : O_RDONLY);
}

rf_io_call rf_describe_call(int file, short direction, int flags, const void *site) {
  rf_io_call call = {.file = {.fd = file, .events = direction}, .flags = flags, .site = site};
  if (RF_REAL(fstat)(file, &call.status) == 0) call.kind = kind_of(&call.status);
  call.blocks = call.kind >= RF_PIPE && (flags & (MSG_DONTWAIT | MSG_ERRQUEUE)) == 0 &&
                can_block(file, direction);
  return call;
}

static uint64_t deadline_of(const rf_io_call *call) {
  struct timeval limit = {0};
  if (call->kind == RF_SOCKET) {
    int option = call->file.events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO;
    getsockopt(rf_file_of(call), SOL_SOCKET, option, &limit, &(socklen_t){sizeof limit});
  }
  if (limit.tv_sec == 0 && limit.tv_usec == 0) return RF_NEVER;
  return rf_deadline_after(&(struct timespec){limit.tv_sec, limit.tv_usec * 1000});
}

// Output has no point, since logs would only lengthen the schedule, and signal handlers write
// there.
bool rf_await_turn(rf_io_call *call, bool (*ends_at_once)(void *context), void *context) {
  if (call->blocks) {
    uint64_t deadline_ns = deadline_of(call);
    const rf_descriptor_wait wait = {.files = &call->file,
                                     .count = 1,
                                     .deadline_ns = deadline_ns,
                                     .site = call->site,
                                     .call = call->file.events == POLLIN ? "read" : "write",
                                     .restarts = deadline_ns == RF_NEVER,
                                     .ends_at_once = ends_at_once,
                                     .context = context};
    return rf_through_errno(rf_await_descriptors(&wait)) == 0;
  }
  if (call->kind >= RF_PIPE) {
    rf_descriptor_point(call->site);
  } else if (call->file.fd != STDOUT_FILENO && call->file.fd != STDERR_FILENO) {
    rf_file_point(call->site);
  }
  rf_cancellation_point(rf_self);
  return true;
}

// The stream stays locked meanwhile, so it waits only if it must, and only for another thread.
bool rf_await_stream(int file, short direction, size_t *size, const void *site) {
  if (!rf_io_is_scheduled() || rf_set_count(&rf_sched.live) == 1) return true;
  rf_io_call call = rf_describe_call(file, direction, 0, site);
  if (!call.blocks || rf_leads_outside(file)) return true;
  if (direction == POLLOUT && *size > PIPE_BUF) *size = PIPE_BUF;
  if (RF_REAL(poll)(&call.file, 1, 0) != 0) return true;
  RF_KEEP_FILES_IN_HAND;
  return rf_await_turn(&call, NULL, NULL);
}

ssize_t rf_note_transfer(ssize_t size) {
  if (size <= 0) return size;
  rf_share->tally.progress++;
  rf_end_spin(rf_self);
  rf_sched_note_progress();
  rf_wake_ready_threads();
  return size;
}

size_t rf_size_of_message(const struct msghdr *message) {
  size_t size = 0;
  for (size_t i = 0; i < message->msg_iovlen; i++) size += message->msg_iov[i].iov_len;
  return size;
}

struct iovec rf_piece_after(const struct msghdr *message, size_t done) {
  const struct iovec *piece = message->msg_iov;
  for (; done >= piece->iov_len; piece++) done -= piece->iov_len;
  return (struct iovec){(char *)piece->iov_base + done, piece->iov_len - done};
}
