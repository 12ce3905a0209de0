// Descriptors and random numbers, which only a whole program has a model of.
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "answers.h"

enum { MILLISECOND_NS = 1000000, PIECE_BYTES = 150001 };

static int ends[2];

static pthread_t start(void *(*main)(void *)) {
  pthread_t thread;
  ANSWER(pthread_create(&thread, NULL, main, NULL), 0);
  return thread;
}

static void *post_event(void *unused) {
  ANSWER(eventfd_write(ends[0], 3), 0);
  return unused;
}

static void take_event(pthread_t poster) {
  eventfd_t count = 0;
  ANSWER(eventfd_read(ends[0], &count), 0);
  ANSWER(count, 3);
  pthread_join(poster, NULL);
}

static void events(void) {
  ends[0] = eventfd(0, 0);
  take_event(start(post_event));

  struct pollfd file = {.fd = ends[0], .events = POLLIN};
  ANSWER(ppoll(&file, 1, &(struct timespec){.tv_nsec = -1}, NULL), -1);
  ANSWER(ppoll(&file, 1, &(struct timespec){.tv_nsec = MILLISECOND_NS}, NULL), 0);
  pthread_t poster = start(post_event);
  ANSWER(ppoll(&file, 1, NULL, NULL), 1);
  take_event(poster);

  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  poster = start(post_event);
  ANSWER(pselect(ends[0] + 1, &set, NULL, NULL, NULL, NULL), 1);
  take_event(poster);

  int epoll = epoll_create1(0);
  struct epoll_event event = {.events = EPOLLIN};
  ANSWER(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event), 0);
  poster = start(post_event);
  ANSWER(epoll_pwait(epoll, &event, 1, -1, NULL), 1);
  take_event(poster);
}

static char sent[2 * PIECE_BYTES];
static char received[sizeof sent];

static void *write_pieces(void *unused) {
  memset(sent + PIECE_BYTES, 'x', PIECE_BYTES);
  const struct iovec pieces[] = {{sent, PIECE_BYTES}, {sent, 0}, {sent + PIECE_BYTES, PIECE_BYTES}};
  ANSWER(writev(ends[1], pieces, 3), sizeof sent);
  close(ends[1]);
  return unused;
}

static void pieces_on_a_pipe(void) {
  ANSWER(pipe(ends), 0);
  pthread_t writer = start(write_pieces);
  struct iovec room = {received, sizeof received};
  for (ssize_t got; (got = readv(ends[0], &room, 1)) > 0;) {
    room = (struct iovec){(char *)room.iov_base + got, room.iov_len - (size_t)got};
  }
  pthread_join(writer, NULL);
  ANSWER(memcmp(sent, received, sizeof sent), 0);
}

static void pieces_on_a_socket(void) {
  ANSWER(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  pthread_t writer = start(write_pieces);
  struct iovec room[] = {{received, 7}, {received + 7, sizeof received - 7}};
  struct msghdr message = {.msg_iov = room, .msg_iovlen = 2};
  ANSWER(recvmsg(ends[0], &message, MSG_WAITALL), sizeof sent);
  ANSWER(recv(ends[0], received, 1, MSG_WAITALL), 0);
  pthread_join(writer, NULL);
  ANSWER(memcmp(sent, received, sizeof sent), 0);
}

static struct sockaddr_in address;

static void bind_to_loopback(int type) {
  ends[0] = socket(AF_INET, type, 0);
  ends[1] = socket(AF_INET, type, 0);
  if (ends[0] < 0) abort();
  address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  ANSWER(bind(ends[0], (struct sockaddr *)&address, sizeof address), 0);
  ANSWER(getsockname(ends[0], (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
}

static void *send_datagram(void *unused) {
  ANSWER(sendto(ends[1], "ab", 2, 0, (struct sockaddr *)&address, sizeof address), 2);
  return unused;
}

static void *call(void *unused) {
  ANSWER(connect(ends[1], (struct sockaddr *)&address, sizeof address), 0);
  return unused;
}

static void loopback(void) {
  bind_to_loopback(SOCK_DGRAM);
  pthread_t peer = start(send_datagram);
  struct sockaddr_storage from;
  socklen_t size = sizeof from;
  ANSWER(recvfrom(ends[0], received, 9, MSG_WAITALL, (struct sockaddr *)&from, &size), 2);
  ANSWER(size, sizeof address);
  pthread_join(peer, NULL);

  bind_to_loopback(SOCK_STREAM);
  ANSWER(listen(ends[0], 1), 0);
  peer = start(call);
  ANSWER(fcntl(accept4(ends[0], NULL, NULL, SOCK_CLOEXEC), F_GETFD), FD_CLOEXEC);
  pthread_join(peer, NULL);
}

static void *receive_nothing(void *unused) {
  ANSWER(recv(ends[0], received, 1, 0), -1);
  ANSWER(errno, EAGAIN);
  return unused;
}

static void socket_timeout(void) {
  ANSWER(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  const struct timeval limit = {.tv_usec = 2000};
  ANSWER(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit), 0);
  pthread_join(start(receive_nothing), NULL);
}

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 * MILLISECOND_NS + now.tv_nsec;
}

static void *start_ticking(void *unused) {
  const struct timespec period = {.tv_nsec = MILLISECOND_NS};
  ANSWER(timerfd_settime(ends[0], 0, &(struct itimerspec){period, period}, NULL), 0);
  return unused;
}

static void timers(void) {
  ends[0] = timerfd_create(CLOCK_MONOTONIC, 0);
  long began_ns = now_ns();
  pthread_t starter = start(start_ticking);
  uint64_t ticks = 0;
  ANSWER(read(ends[0], &ticks, sizeof ticks), sizeof ticks);
  ANSWER(now_ns() - began_ns >= MILLISECOND_NS, 1);
  pthread_join(starter, NULL);
  usleep(5000);
  ANSWER(read(ends[0], &ticks, sizeof ticks), sizeof ticks);
  ANSWER(ticks >= 4, 1);

  usleep(2000);
  struct itimerspec old;
  ANSWER(timerfd_settime(ends[0], 0, &(struct itimerspec){0}, &old), 0);
  ANSWER(old.it_interval.tv_nsec, MILLISECOND_NS);
  struct pollfd file = {.fd = ends[0], .events = POLLIN};
  ANSWER(poll(&file, 1, 3), 0);
  const struct itimerspec long_ago = {.it_value = {.tv_nsec = 1}};
  ANSWER(timerfd_settime(ends[0], TFD_TIMER_ABSTIME, &long_ago, NULL), 0);
  ANSWER(poll(&file, 1, -1), 1);
  ANSWER(timerfd_gettime(ends[0], &old), 0);
  ANSWER(old.it_value.tv_nsec, 0);
}

static void *lock_at_random(void *unused) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  uint64_t words[3] = {0};
  ANSWER(getrandom(&words[0], 8, 0), 8);
  ANSWER(getentropy(&words[1], 8), 0);
  ANSWER(read(open("/dev/urandom", O_RDONLY), &words[2], 8), 8);
  ANSWER(words[0] != words[1] && words[1] != words[2], 1);
  for (uint64_t i = (words[0] ^ words[1] ^ words[2]) % 32; i > 0; i--) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

// riffle refuses a program whose steps differ when a run is repeated.
static void random_numbers(void) {
  pthread_join(start(lock_at_random), NULL);
}

static const probe probes[] = {{"events", events},
                               {"pieces-on-a-pipe", pieces_on_a_pipe},
                               {"pieces-on-a-socket", pieces_on_a_socket},
                               {"loopback", loopback},
                               {"socket-timeout", socket_timeout},
                               {"timers", timers},
                               {"random-numbers", random_numbers},
                               {NULL, NULL}};

RUN_PROBES(probes)
