// poll, select and epoll. Each waits in the scheduler, and then has the real call answer at once.
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "worker/preload/descriptors.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

int __poll_chk(struct pollfd *files, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t room);

RF_DECLARE_REAL(poll);
RF_DECLARE_REAL(__poll_chk);
RF_DECLARE_REAL(ppoll);
RF_DECLARE_REAL(__ppoll_chk);
RF_DECLARE_REAL(select);
RF_DECLARE_REAL(pselect);
RF_DECLARE_REAL(epoll_wait);
RF_DECLARE_REAL(epoll_pwait);
RF_DECLARE_REAL(epoll_pwait2);

static uint64_t deadline_in_ms(int timeout_ms) {
  if (timeout_ms < 0) return RF_NEVER;
  return rf_deadline_after(&(struct timespec){timeout_ms / 1000, timeout_ms % 1000 * 1000000L});
}

static uint64_t deadline_in(const struct timespec *timeout) {
  return timeout != NULL ? rf_deadline_after(timeout) : RF_NEVER;
}

// The real call refuses a bad timeout at once.
static bool can_wait(const struct timespec *timeout) {
  return rf_io_is_scheduled() && (timeout == NULL || rf_duration_is_valid(timeout));
}

// ---- poll

static int await_list(struct pollfd *files, nfds_t count, uint64_t deadline_ns,
                      const sigset_t *mask, const void *site) {
  RF_KEEP_FILES_IN_HAND;
  const rf_descriptor_wait wait = {.files = files,
                                   .count = count,
                                   .deadline_ns = deadline_ns,
                                   .site = site,
                                   .mask = mask,
                                   .call = "poll"};
  if (rf_await_descriptors(&wait) == EINTR) return rf_through_errno(EINTR);
  return RF_REAL(poll)(files, count, 0);
}

RF_INTERPOSE int poll(struct pollfd *files, nfds_t count, int timeout_ms) {
  if (!rf_io_is_scheduled()) return RF_REAL(poll)(files, count, timeout_ms);
  return await_list(files, count, deadline_in_ms(timeout_ms), NULL, RF_SITE);
}

RF_INTERPOSE int __poll_chk(struct pollfd *files, nfds_t count, int timeout_ms, size_t room) {
  if (!rf_io_is_scheduled() || count > room / sizeof *files) {
    return RF_REAL(__poll_chk)(files, count, timeout_ms, room);
  }
  return await_list(files, count, deadline_in_ms(timeout_ms), NULL, RF_SITE);
}

RF_INTERPOSE int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask) {
  if (!can_wait(timeout)) return RF_REAL(ppoll)(files, count, timeout, mask);
  return await_list(files, count, deadline_in(timeout), mask, RF_SITE);
}

RF_INTERPOSE int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                             const sigset_t *mask, size_t room) {
  if (!can_wait(timeout) || count > room / sizeof *files) {
    return RF_REAL(__ppoll_chk)(files, count, timeout, mask, room);
  }
  return await_list(files, count, deadline_in(timeout), mask, RF_SITE);
}

// ---- epoll

typedef struct {
  int epoll;
  struct epoll_event *events;
  int count;
  int result;
} epoll_call;

// Whether the call is over: it has failed, or has events that came a moment ago.
static bool take_events(void *context) {
  epoll_call *call = context;
  call->result = RF_REAL(epoll_wait)(rf_file_in_hand(call->epoll), call->events, call->count, 0);
  return call->result != 0;
}

static int await_events(epoll_call call, uint64_t deadline_ns, const sigset_t *mask,
                        const void *site) {
  RF_KEEP_FILES_IN_HAND;
  const rf_descriptor_wait wait = {.files = &(struct pollfd){.fd = call.epoll, .events = POLLIN},
                                   .count = 1,
                                   .deadline_ns = deadline_ns,
                                   .site = site,
                                   .ends_at_once = take_events,
                                   .context = &call,
                                   .mask = mask,
                                   .call = "epoll_wait"};
  if (rf_await_descriptors(&wait) == EINTR) return rf_through_errno(EINTR);
  if (call.result <= 0) take_events(&call);
  return call.result;
}

RF_INTERPOSE int epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms) {
  if (!rf_io_is_scheduled()) return RF_REAL(epoll_wait)(epoll, events, count, timeout_ms);
  return await_events((epoll_call){epoll, events, count, 0}, deadline_in_ms(timeout_ms), NULL,
                      RF_SITE);
}

RF_INTERPOSE int epoll_pwait(int epoll, struct epoll_event *events, int count, int timeout_ms,
                             const sigset_t *mask) {
  if (!rf_io_is_scheduled()) return RF_REAL(epoll_pwait)(epoll, events, count, timeout_ms, mask);
  return await_events((epoll_call){epoll, events, count, 0}, deadline_in_ms(timeout_ms), mask,
                      RF_SITE);
}

RF_INTERPOSE int epoll_pwait2(int epoll, struct epoll_event *events, int count,
                              const struct timespec *timeout, const sigset_t *mask) {
  if (!can_wait(timeout)) return RF_REAL(epoll_pwait2)(epoll, events, count, timeout, mask);
  return await_events((epoll_call){epoll, events, count, 0}, deadline_in(timeout), mask, RF_SITE);
}

// ---- select

static int event_if_in(const fd_set *set, int file, int event) {
  return set != NULL && FD_ISSET(file, set) ? event : 0;
}

static int await_sets(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                      uint64_t deadline_ns, const sigset_t *mask, const void *site) {
  RF_KEEP_FILES_IN_HAND;
  struct pollfd files[FD_SETSIZE];
  rf_descriptor_wait wait = {.files = files,
                             .deadline_ns = deadline_ns,
                             .site = site,
                             .call = "select",
                             .mask = mask,
                             .as_select = true};
  for (int file = 0; file < count && file < FD_SETSIZE; file++) {
    int events = event_if_in(reads, file, POLLIN) | event_if_in(writes, file, POLLOUT) |
                 event_if_in(errors, file, POLLPRI);
    if (events != 0) files[wait.count++] = (struct pollfd){.fd = file, .events = (short)events};
  }
  // A program may name every descriptor that it could have, and pass sets that end far sooner.
  if (count > FD_SETSIZE && fcntl(count - 1, F_GETFD) >= 0) {
    rf_abandon(RF_RUN_UNMODELLED, "a select on descriptors beyond FD_SETSIZE");
  }
  if (rf_await_descriptors(&wait) == EINTR) return rf_through_errno(EINTR);
  return RF_REAL(select)(count, reads, writes, errors, &(struct timeval){0});
}

static struct timeval time_until(uint64_t deadline_ns) {
  struct timespec left =
      rf_duration_of(deadline_ns > rf_sched.now_ns ? deadline_ns - rf_sched.now_ns : 0);
  return (struct timeval){left.tv_sec, left.tv_nsec / 1000};
}

RF_INTERPOSE int select(int count, fd_set *restrict reads, fd_set *restrict writes,
                        fd_set *restrict errors, struct timeval *restrict timeout) {
  bool is_malformed = count < 0 || (timeout != NULL && (timeout->tv_sec | timeout->tv_usec) < 0);
  if (!rf_io_is_scheduled() || is_malformed) {
    return RF_REAL(select)(count, reads, writes, errors, timeout);
  }
  uint64_t deadline_ns =
      timeout != NULL
          ? rf_deadline_after(&(struct timespec){timeout->tv_sec, timeout->tv_usec * 1000})
          : RF_NEVER;
  int ready = await_sets(count, reads, writes, errors, deadline_ns, NULL, RF_SITE);
  if (timeout != NULL && deadline_ns != RF_NEVER) *timeout = time_until(deadline_ns);
  return ready;
}

RF_INTERPOSE int pselect(int count, fd_set *restrict reads, fd_set *restrict writes,
                         fd_set *restrict errors, const struct timespec *restrict timeout,
                         const sigset_t *restrict mask) {
  if (!can_wait(timeout) || count < 0) {
    return RF_REAL(pselect)(count, reads, writes, errors, timeout, mask);
  }
  return await_sets(count, reads, writes, errors, deadline_in(timeout), mask, RF_SITE);
}

RF_ALIAS(poll, __poll);
RF_ALIAS(select, __select);
