// What lies outside a run: the machine, other processes and signals. Some of these hang natively.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "answers.h"
#include "loaded.h"

static int ends[2];
static sem_t posted;

static pthread_t start(void *(*main)(void *)) {
  pthread_t thread;
  ANSWER(pthread_create(&thread, NULL, main, NULL), 0);
  return thread;
}

static void *do_nothing(void *unused) {
  return unused;
}

static int count_lines(const char *path, const char *format) {
  FILE *file = fopen(path, "r");
  if (file == NULL) abort();
  char line[8192];
  int count = 0;
  for (char digit; fgets(line, sizeof line, file) != NULL;) count += sscanf(line, format, &digit);
  fclose(file);
  return count;
}

static void make_file(const char *path) {
  FILE *file = fopen(path, "w");
  if (file == NULL || fclose(file) != 0) abort();
}

// It fails in order to be heard, and to leave a case.
static void tells_of_the_machine(void) {
  pthread_join(start(do_nothing), NULL);
  cpu_set_t cores;
  ANSWER(sched_getaffinity(0, sizeof cores, &cores), 0);
  int count = CPU_COUNT(&cores);
  CPU_ZERO(&cores);
  ANSWER(syscall(SYS_sched_getaffinity, 0, sizeof cores, &cores) > 0, 1);
  ANSWER(CPU_COUNT(&cores), count);
  ANSWER(sysconf(_SC_NPROCESSORS_ONLN), count);
  ANSWER(sysconf(_SC_NPROCESSORS_CONF), count);
  ANSWER(get_nprocs(), count);
  ANSWER(get_nprocs_conf(), count);
  ANSWER(count_cores_at_load(), count);
  ANSWER(count_lines("/proc/cpuinfo", "processor : %1[0-9]"), count);
  ANSWER(count_lines("/proc/stat", "cpu%1[0-9]"), count);
  char range[16] = "";
  ANSWER(read(open("/sys/devices/system/cpu/online", O_RDONLY), range, sizeof range - 1) > 0, 1);
  ANSWER(count == 1 ? atoi(range) : atoi(range + 2), count - 1);
  CPU_ZERO(&cores);
  CPU_SET(count - 1, &cores);
  ANSWER(sched_setaffinity(0, sizeof cores, &cores), 0);
  ANSWER(sched_getcpu(), count - 1);

  time_t began_s = time(NULL);
  make_file("early");
  sleep(3600);
  make_file("late");
  struct stat early;
  struct stat late;
  ANSWER(stat("early", &early) + stat("late", &late), 0);
  ANSWER(early.st_mtime, began_s);
  ANSWER(late.st_mtime, began_s + 3600);
  printf("%d cores at %ld\n", count, (long)began_s);
  exit(1);
}

static void *read_once(void *unused) {
  char byte = 0;
  ANSWER(read(ends[0], &byte, 1) != 0, 1);
  return unused;
}

static void *poll_once(void *unused) {
  ANSWER(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1), 1);
  return unused;
}

static pthread_t wait_on_a_socket(void *(*wait)(void *)) {
  ANSWER(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  pthread_t waiter = start(wait);
  usleep(20000);
  return waiter;
}

static void closes_under_a_reader(void) {
  pthread_t waiter = wait_on_a_socket(read_once);
  close(ends[0]);
  pthread_join(waiter, NULL);
}

static void closes_under_a_poll(void) {
  pthread_t waiter = wait_on_a_socket(poll_once);
  close(ends[0]);
  pthread_join(waiter, NULL);
}

static void replaces_under_a_reader(void) {
  pthread_t waiter = wait_on_a_socket(read_once);
  int file = open("/bin/sh", O_RDONLY);
  if (file < 0 || dup2(file, ends[0]) < 0) abort();
  pthread_join(waiter, NULL);
}

// A reader that had begun to wait still has the socket, and gets the byte.
static void writes_after_a_close(void) {
  pthread_t waiter = wait_on_a_socket(read_once);
  close(ends[0]);
  send(ends[1], "x", 1, MSG_NOSIGNAL);
  pthread_join(waiter, NULL);
  ANSWER(send(ends[1], "x", 1, MSG_NOSIGNAL), -1);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *hold_for_a_while(void *unused) {
  pthread_mutex_lock(&lock);
  sched_yield();
  pthread_mutex_unlock(&lock);
  return unused;
}

static void forks_past_a_lock(void) {
  pthread_t holder = start(hold_for_a_while);
  if (fork() == 0) _exit(hold_for_a_while(NULL) != NULL);
  wait(NULL);
  pthread_join(holder, NULL);
}

static void awaits_a_child_that_never_posts(void) {
  pthread_join(start(do_nothing), NULL);
  char name[48];
  snprintf(name, sizeof name, "/riffle-outside-%d", getpid());
  sem_t *never = sem_open(name, O_CREAT, 0600, 0);
  sem_unlink(name);
  if (fork() == 0) _exit(0);
  sem_wait(never);
}

// The test answers on ./server, and needs real time for it.
static void asks_a_server(void) {
  pthread_join(start(do_nothing), NULL);
  int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (server < 0) abort();
  const struct sockaddr_un address = {AF_UNIX, "server"};
  ANSWER(connect(server, (const struct sockaddr *)&address, sizeof address), 0);
  int epoll = epoll_create1(0);
  struct epoll_event event = {.events = EPOLLIN};
  epoll_ctl(epoll, EPOLL_CTL_ADD, server, &event);
  char byte = 0;
  ANSWER(write(server, &byte, 1), 1);
  ANSWER(epoll_wait(epoll, &event, 1, 9000), 1);
  ANSWER(read(server, &byte, 1), 1);
  ANSWER(write(server, &byte, 1), 1);
  ANSWER(read(server, &byte, 1), 1);
}

static void post(int number) {
  (void)number;
  sem_post(&posted);
}

static void set_alarm(unsigned seconds) {
  pthread_join(start(do_nothing), NULL);
  sem_init(&posted, 0, 0);
  signal(SIGALRM, post);
  alarm(seconds);
}

static void awaits_an_alarm(void) {
  set_alarm(60);
  sem_wait(&posted);
}

static void sleeps_past_an_alarm(void) {
  set_alarm(60);
  sleep(120);
  ANSWER(sem_trywait(&posted), 0);
}

static void deadlocks_under_an_alarm(void) {
  set_alarm(60);
  pthread_mutex_lock(&lock);
  pthread_mutex_lock(&lock);
}

static void awaits_a_signal(void) {
  const char *call = getenv("CALL");
  if (call == NULL) abort();
  sigset_t none;
  sigemptyset(&none);
  if (strcmp(call, "pause") == 0) pause();
  if (strcmp(call, "sigsuspend") == 0) sigsuspend(&none);
  if (strcmp(call, "sigwait") == 0) sigwait(&none, &(int){0});
  if (strcmp(call, "sigwaitinfo") == 0) sigwaitinfo(&none, NULL);
}

static const probe probes[] = {{"tells-of-the-machine", tells_of_the_machine},
                               {"closes-under-a-reader", closes_under_a_reader},
                               {"closes-under-a-poll", closes_under_a_poll},
                               {"replaces-under-a-reader", replaces_under_a_reader},
                               {"writes-after-a-close", writes_after_a_close},
                               {"forks-past-a-lock", forks_past_a_lock},
                               {"awaits-a-child-that-never-posts", awaits_a_child_that_never_posts},
                               {"asks-a-server", asks_a_server},
                               {"awaits-an-alarm", awaits_an_alarm},
                               {"sleeps-past-an-alarm", sleeps_past_an_alarm},
                               {"deadlocks-under-an-alarm", deadlocks_under_an_alarm},
                               {"awaits-a-signal", awaits_a_signal},
                               {NULL, NULL}};

RUN_PROBES(probes)
