// Pipes, sockets, events and timers.
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include "transcript.h"

// What a fortified build calls.
ssize_t __read_chk(int file, void *bytes, size_t size, size_t room);
ssize_t __recv_chk(int file, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int file, void *bytes, size_t size, size_t room, int flags, void *address,
                       socklen_t *address_size);
int __poll_chk(struct pollfd *files, nfds_t count, int timeout_ms, size_t room);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t room);

static int ends[2];
static char bytes[1 << 20];
static struct iovec piece = {bytes, 1};
static struct msghdr message = {.msg_iov = &piece, .msg_iovlen = 1};
static const struct timespec moment = {.tv_nsec = MILLISECOND_NS};

static int loopback_socket(int type) {
  int file = socket(AF_INET, type, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  MUST(bind(file, (struct sockaddr *)&address, sizeof address) == 0);
  return file;
}

static void try_input(int file) {
  SHOW(read(file, bytes, 1));
  SHOW(readv(file, &piece, 1));
  SHOW(recv(file, bytes, 1, 0));
  SHOW(recvfrom(file, bytes, 1, MSG_WAITALL, NULL, NULL));
  SHOW(recvmsg(file, &message, MSG_PEEK));
}

static void try_output(int file) {
  SHOW(write(file, bytes, 1));
  SHOW(writev(file, &piece, 1));
  SHOW(send(file, bytes, 1, 0));
  SHOW(sendto(file, bytes, 1, 0, NULL, 0));
  SHOW(sendmsg(file, &message, 0));
}

static void wrong_descriptors(void) {
  signal(SIGPIPE, SIG_IGN);
  MUST(pipe(ends) == 0);
  try_input(ends[1]);
  try_output(ends[0]);
  int listener = loopback_socket(SOCK_STREAM);
  MUST(listen(listener, 1) == 0);
  const int useless[] = {-1,
                         listener,
                         loopback_socket(SOCK_STREAM),
                         epoll_create1(0),
                         eventfd(0, 0),
                         timerfd_create(CLOCK_MONOTONIC, 0)};
  for (size_t i = 0; i < sizeof useless / sizeof *useless; i++) {
    try_input(useless[i]);
    try_output(useless[i]);
    if (useless[i] != listener) SHOW(accept(useless[i], NULL, NULL));
  }
  SHOW(accept4(listener, NULL, NULL, -1));
  SHOW(accept(ends[0], NULL, NULL));
  SHOW(accept(loopback_socket(SOCK_DGRAM), NULL, NULL));
  try_output(loopback_socket(SOCK_DGRAM));
  SHOW(read(useless[3], bytes, 64));
  SHOW(eventfd_read(ends[1], &(eventfd_t){0}));
  SHOW(eventfd_write(useless[4], UINT64_MAX));
  SHOW(eventfd_write(useless[5], 1));
  SHOW(close(-1));
  SHOW(dup2(-1, ends[0]));
  SHOW(dup3(ends[0], ends[0], 0));
}

static void wrong_arguments(void) {
  static struct iovec many[IOV_MAX + 1];
  const int types[] = {0, SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    MUST((types[i] == 0 ? pipe(ends) : socketpair(AF_UNIX, types[i], 0, ends)) == 0);
    SHOW(read(ends[0], bytes, 0));
    SHOW(readv(ends[0], many, 0));
    SHOW(readv(ends[0], many, 2));
    SHOW(readv(ends[0], many, IOV_MAX + 1));
    SHOW(writev(ends[1], many, IOV_MAX + 1));
    SHOW(recvmsg(ends[0], &(struct msghdr){.msg_iov = many, .msg_iovlen = IOV_MAX + 1}, 0));
    SHOW(recv(ends[0], bytes, 1, MSG_OOB));
    SHOW(recv(ends[0], bytes, 1, MSG_DONTWAIT));
    SHOW(accept(ends[0], NULL, NULL));
    if (types[i] > SOCK_STREAM) SHOW(write(ends[1], bytes, sizeof bytes));
    SHOW(write(ends[1], bytes, 0));
    SHOW(write(ends[1], bytes, 3));
    SHOW(read(ends[0], bytes, 2));
  }
}

// First finds how many writes of `size` fit, and then makes as many that may block.
static void fill(int type, size_t size) {
  int count = 0;
  for (int pass = 0; pass < 2; pass++) {
    int flags = pass == 0 ? O_NONBLOCK : 0;
    MUST((type == 0 ? pipe2(ends, flags) : socketpair(AF_UNIX, type | flags, 0, ends)) == 0);
    while (pass == 0 && write(ends[1], bytes, size) == (ssize_t)size) count++;
    for (int i = 0; i < count && pass == 1; i++) MUST(write(ends[1], bytes, size) == (ssize_t)size);
    SHOW(poll(&(struct pollfd){.fd = ends[1], .events = POLLOUT}, 1, 0));
    if (type == 0) SHOW(write(ends[1], bytes, 0));
    close(ends[0]);
    close(ends[1]);
  }
  SHOW(count);
}

static void full_queues(void) {
  const size_t sizes[] = {512, 3000, 5000, 9000};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    fill(0, sizes[i]);
    fill(SOCK_STREAM, sizes[i]);
  }
  fill(SOCK_SEQPACKET, 2000);
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const struct timeval limit = {.tv_usec = 1000};
  setsockopt(ends[1], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  SHOW(write(ends[1], bytes, sizeof bytes));
  SHOW(write(ends[1], bytes, 1));
}

static void *write_later(void *unused) {
  usleep(500);
  MUST(write(ends[1], "x", 1) == 1);
  return unused;
}

#define SHOW_ONCE_WRITTEN(call)                       \
  do {                                                \
    pthread_t writer = start(write_later, NULL);      \
    show(#call, call);                                \
    finish(writer);                                   \
    recv(ends[0], bytes, sizeof bytes, MSG_DONTWAIT); \
  } while (0)

static fd_set *only(int file) {
  static fd_set set;
  FD_ZERO(&set);
  FD_SET(file, &set);
  return &set;
}

static void every_way_to_wait(void) {
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  struct pollfd file = {.fd = ends[0], .events = POLLIN};
  struct epoll_event event = {.events = EPOLLIN};
  int epoll = epoll_create1(0);
  epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event);
  SHOW_ONCE_WRITTEN(read(ends[0], bytes, 9));
  SHOW_ONCE_WRITTEN(__read_chk(ends[0], bytes, 9, 9));
  SHOW_ONCE_WRITTEN(readv(ends[0], &piece, 1));
  SHOW_ONCE_WRITTEN(recv(ends[0], bytes, 9, MSG_PEEK));
  SHOW_ONCE_WRITTEN(__recv_chk(ends[0], bytes, 9, 9, 0));
  SHOW_ONCE_WRITTEN(__recvfrom_chk(ends[0], bytes, 9, 9, 0, NULL, NULL));
  SHOW_ONCE_WRITTEN(recvmsg(ends[0], &message, 0));
  SHOW_ONCE_WRITTEN(poll(&file, 1, -1));
  SHOW_ONCE_WRITTEN(__poll_chk(&file, 1, -1, sizeof file));
  SHOW_ONCE_WRITTEN(ppoll(&file, 1, NULL, NULL));
  SHOW_ONCE_WRITTEN(__ppoll_chk(&file, 1, NULL, NULL, sizeof file));
  SHOW_ONCE_WRITTEN(select(ends[0] + 1, only(ends[0]), NULL, NULL, NULL));
  SHOW_ONCE_WRITTEN(pselect(ends[0] + 1, only(ends[0]), NULL, NULL, NULL, NULL));
  SHOW_ONCE_WRITTEN(epoll_wait(epoll, &event, 1, -1));
  SHOW_ONCE_WRITTEN(epoll_pwait(epoll, &event, 1, -1, NULL));
  SHOW_ONCE_WRITTEN(epoll_pwait2(epoll, &event, 1, NULL, NULL));
}

static void polls(void) {
  MUST(pipe(ends) == 0);
  struct pollfd file = {.fd = ends[0], .events = POLLIN};
  struct epoll_event event;
  int epoll = epoll_create1(0);
  SHOW(poll(&file, 1, 1));
  SHOW(poll(&(struct pollfd){.fd = 99}, 1, -1));
  SHOW(poll(&(struct pollfd){.fd = -1}, 1, 1));
  SHOW(ppoll(&file, 1, BAD_TIME, NULL));
  SHOW(epoll_wait(epoll, &event, 1, 1));
  SHOW(epoll_wait(epoll, &event, 0, -1));
  SHOW(epoll_wait(ends[0], &event, 1, -1));
  SHOW(epoll_pwait(-1, &event, 1, -1, NULL));
  SHOW(epoll_pwait2(epoll, &event, 1, &moment, NULL));
  SHOW(epoll_pwait2(epoll, &event, 1, BAD_TIME, NULL));
  SHOW(select(-1, NULL, NULL, NULL, NULL));
  SHOW(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = -1}));
  SHOW(select(51, only(50), NULL, NULL, NULL));
  SHOW(pselect(-1, NULL, NULL, NULL, NULL, NULL));
  SHOW(pselect(0, NULL, NULL, NULL, BAD_TIME, NULL));

  close(ends[1]);
  int64_t began_ns = now_ns(CLOCK_MONOTONIC);
  struct timeval limit = {.tv_usec = 2000};
  SHOW(select(ends[0] + 1, NULL, NULL, only(ends[0]), &limit) + limit.tv_usec);
  SHOW(now_ns(CLOCK_MONOTONIC) - began_ns >= (int64_t)2 * MILLISECOND_NS);
  SHOW(poll(&file, 1, -1) + file.revents);

  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {.tv_nsec = 20000000}}, NULL);
  limit = (struct timeval){.tv_sec = 100};
  SHOW(select(timer + 1, only(timer), NULL, NULL, &limit) + (limit.tv_sec < 100));
}

static void timers(void) {
  struct itimerspec setting = {.it_value = moment};
  uint64_t ticks = 0;
  SHOW(timerfd_create(CLOCK_THREAD_CPUTIME_ID, 0));
  SHOW(timerfd_create(CLOCK_MONOTONIC, 1));
  int timer = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK);
  SHOW(read(timer, &ticks, sizeof ticks));
  SHOW(timerfd_settime(timer, 64, &setting, NULL));
  SHOW(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = *BAD_TIME}, NULL));
  SHOW(timerfd_settime(-1, 0, &setting, NULL));
  SHOW(timerfd_gettime(STDIN_FILENO, &setting));
  setting = (struct itimerspec){.it_value = *soon(CLOCK_REALTIME)};
  int copy = dup(timer);
  SHOW(timerfd_settime(copy, TFD_TIMER_ABSTIME, &setting, NULL));
  close(timer);
  timer = fcntl(copy, F_DUPFD, 0);
  SHOW(timerfd_gettime(timer, &setting));
  SHOW(poll(&(struct pollfd){.fd = copy, .events = POLLIN}, 1, -1));
  SHOW(read(copy, &ticks, sizeof ticks) + ticks);
  SHOW(timerfd_gettime(copy, &setting) + ns_of(setting.it_value));
}

const section descriptor_sections[] = {{"wrong-descriptors", wrong_descriptors},
                                       {"wrong-arguments", wrong_arguments},
                                       {"full-queues", full_queues},
                                       {"every-way-to-wait", every_way_to_wait},
                                       {"polls", polls},
                                       {"timers", timers},
                                       {NULL, NULL}};
