// poll, select and epoll. The forms that take a signal mask leave it unused, as no signal ends a
// scheduled wait.
#undef _FORTIFY_SOURCE
#include <sys/epoll.h>
#include <sys/select.h>

#include "program/runtime/descriptors.h"
#include "sched/model/clock.h"
#include "sched/real.h"

int __poll_chk(struct pollfd *files, nfds_t count, int timeout_ms, size_t room);

RF_DECLARE_REAL(poll);
RF_DECLARE_REAL(__poll_chk);
RF_DECLARE_REAL(ppoll);
RF_DECLARE_REAL(select);
RF_DECLARE_REAL(pselect);
RF_DECLARE_REAL(epoll_wait);
RF_DECLARE_REAL(epoll_pwait);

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

RF_INTERPOSE int poll(struct pollfd *files, nfds_t count, int timeout_ms) {
  if (!rf_io_is_scheduled()) return RF_REAL(poll)(files, count, timeout_ms);
  return rf_await_descriptors(files, count, deadline_in_ms(timeout_ms), RF_SITE);
}

RF_INTERPOSE int __poll_chk(struct pollfd *files, nfds_t count, int timeout_ms, size_t room) {
  if (!rf_io_is_scheduled() || count > room / sizeof *files) {
    return RF_REAL(__poll_chk)(files, count, timeout_ms, room);
  }
  return rf_await_descriptors(files, count, deadline_in_ms(timeout_ms), RF_SITE);
}

RF_INTERPOSE int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask) {
  if (!can_wait(timeout)) return RF_REAL(ppoll)(files, count, timeout, mask);
  return rf_await_descriptors(files, count, deadline_in(timeout), RF_SITE);
}

static int await_events(int epoll, struct epoll_event *events, int count, int timeout_ms,
                        const void *site) {
  struct pollfd file = {.fd = epoll, .events = POLLIN};
  rf_await_descriptors(&file, 1, deadline_in_ms(timeout_ms), site);
  return RF_REAL(epoll_wait)(epoll, events, count, 0);
}

RF_INTERPOSE int epoll_wait(int epoll, struct epoll_event *events, int count, int timeout_ms) {
  if (!rf_io_is_scheduled()) return RF_REAL(epoll_wait)(epoll, events, count, timeout_ms);
  return await_events(epoll, events, count, timeout_ms, RF_SITE);
}

RF_INTERPOSE int epoll_pwait(int epoll, struct epoll_event *events, int count, int timeout_ms,
                             const sigset_t *mask) {
  if (!rf_io_is_scheduled()) return RF_REAL(epoll_pwait)(epoll, events, count, timeout_ms, mask);
  return await_events(epoll, events, count, timeout_ms, RF_SITE);
}

static int event_if_in(const fd_set *set, int file, int event) {
  return set != NULL && FD_ISSET(file, set) ? event : 0;
}

static int await_sets(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                      uint64_t deadline_ns, const void *site) {
  struct pollfd files[FD_SETSIZE];
  nfds_t watched = 0;
  for (int file = 0; file < count && file < FD_SETSIZE; file++) {
    int events = event_if_in(reads, file, POLLIN) | event_if_in(writes, file, POLLOUT) |
                 event_if_in(errors, file, POLLPRI);
    if (events != 0) files[watched++] = (struct pollfd){.fd = file, .events = (short)events};
  }
  rf_await_descriptors(files, watched, deadline_ns, site);
  return RF_REAL(select)(count, reads, writes, errors, &(struct timeval){0});
}

RF_INTERPOSE int select(int count, fd_set *restrict reads, fd_set *restrict writes,
                        fd_set *restrict errors, struct timeval *restrict timeout) {
  if (!rf_io_is_scheduled()) return RF_REAL(select)(count, reads, writes, errors, timeout);
  uint64_t deadline_ns =
      timeout != NULL
          ? rf_deadline_after(&(struct timespec){timeout->tv_sec, timeout->tv_usec * 1000})
          : RF_NEVER;
  int ready = await_sets(count, reads, writes, errors, deadline_ns, RF_SITE);
  if (ready == 0 && timeout != NULL) *timeout = (struct timeval){0};
  return ready;
}

RF_INTERPOSE int pselect(int count, fd_set *restrict reads, fd_set *restrict writes,
                         fd_set *restrict errors, const struct timespec *restrict timeout,
                         const sigset_t *restrict mask) {
  if (!can_wait(timeout)) return RF_REAL(pselect)(count, reads, writes, errors, timeout, mask);
  return await_sets(count, reads, writes, errors, deadline_in(timeout), RF_SITE);
}
