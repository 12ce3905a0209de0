// What whole programs do besides locking: input, output, exiting, spinning and starting processes.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "answers.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int flag;
static int first;
static int ends[2];

static pthread_t start(void *(*main)(void *), void *argument) {
  pthread_t thread;
  ANSWER(pthread_create(&thread, NULL, main, argument), 0);
  return thread;
}

static void *claim(void *number) {
  pthread_mutex_lock(&lock);
  if (first == 0) first = (int)(long)number;
  pthread_mutex_unlock(&lock);
  return NULL;
}

// Gives 1 or 2, as the schedule has it.
static int race(void) {
  pthread_t thread = start(claim, (void *)2);
  claim((void *)1);
  pthread_join(thread, NULL);
  return first;
}

static void fresh_state(void) {
  ANSWER(first, 0);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const char *expected = getenv("CORES");
  ANSWER(CPU_COUNT(&cores), expected != NULL ? atoi(expected) : -1);
  ANSWER(getenv("LD_PRELOAD"), NULL);
  race();
}

static void reads_input(void) {
  char line[16] = "";
  ANSWER(fgets(line, sizeof line, stdin), line);
  ANSWER(strcmp(line, "hello\n"), 0);
  ANSWER(getchar(), EOF);
  race();
}

static void exits_by_schedule(void) {
  bool is_greeted = getchar() == 'h';
  int winner = race();
  printf("SUMMARY: thread %d won\n", winner);
  exit(is_greeted && winner == 2 ? 7 : 0);
}

static void crashes_by_schedule(void) {
  if (race() == 2) raise(SIGSEGV);
}

static void unlocks_twice(void) {
  race();
  pthread_mutex_unlock(&lock);
}

static void *tick(void *unused) {
  while (flag == 0) usleep(1000);
  return unused;
}

static void returns_with_threads_alive(void) {
  start(tick, NULL);
  race();
}

static void *check_not_torn_down(void *unused) {
  claim(unused);
  ANSWER(flag, 0);
  return unused;
}

static void tear_down(void) {
  flag = 1;
}

static void tears_down_under_a_thread(void) {
  atexit(tear_down);
  pthread_detach(start(check_not_torn_down, NULL));
}

static void *outlive_main(void *main_thread) {
  ANSWER(pthread_join((pthread_t)main_thread, NULL), 0);
  return NULL;
}

static void main_exits_first(void) {
  start(outlive_main, (void *)pthread_self());
  pthread_exit(NULL);
}

static void many_threads_in_turn(void) {
  for (int i = 0; i < 300; i++) race();
}

static void *raise_flag(void *raised) {
  usleep(1000);
  *(atomic_int *)raised = 1;
  return NULL;
}

static void spins_on_an_atomic(void) {
  pthread_t thread = start(raise_flag, &flag);
  while (flag == 0) continue;
  pthread_join(thread, NULL);
}

static void spins_on_its_own_stack(void) {
  volatile int raised = 0;
  pthread_t thread = start(raise_flag, (void *)&raised);
  while (raised == 0) continue;
  pthread_join(thread, NULL);
}

static void *add_under_flag(void *unused) {
  while (atomic_exchange(&flag, 1) != 0) continue;
  int seen = first;
  sched_yield();
  first = seen + 1;
  flag = 0;
  return unused;
}

static void spins_on_an_exchange(void) {
  pthread_t thread = start(add_under_flag, NULL);
  add_under_flag(NULL);
  pthread_join(thread, NULL);
  ANSWER(first, 2);
}

static void *raise_at_once(void *unused) {
  flag = 1;
  return unused;
}

static void watches_the_clock(void) {
  time_t deadline = time(NULL) + 10;
  pthread_t thread = start(raise_at_once, NULL);
  while (flag == 0) ANSWER(time(NULL) < deadline, true);
  pthread_join(thread, NULL);
}

static void *lock_and_yield(void *unused) {
  for (int i = 0; i < 60000; i++) {
    claim(unused);
    sched_yield();
  }
  return unused;
}

static void yields_as_it_works(void) {
  pthread_t thread = start(lock_and_yield, NULL);
  lock_and_yield(NULL);
  pthread_join(thread, NULL);
}

static void polls_for_ever(void) {
  pthread_join(start(tick, NULL), NULL);
}

static void *lock_for_long(void *unused) {
  for (int i = 0; i < 300000; i++) claim(unused);
  flag = 1;
  return unused;
}

static void works_for_long(void) {
  pthread_t thread = start(lock_for_long, NULL);
  while (flag == 0) sched_yield();
  pthread_join(thread, NULL);
}

enum { SENT_BYTES = 300000 };

static void *send_much(void *unused) {
  static const char bytes[SENT_BYTES];
  ANSWER(write(ends[1], bytes, sizeof bytes), sizeof bytes);
  close(ends[1]);
  return unused;
}

static void receive_much(void) {
  struct pollfd readable = {.fd = ends[0], .events = POLLIN};
  ANSWER(poll(&readable, 1, 5), 0);
  pthread_t thread = start(send_much, NULL);
  ANSWER(poll(&readable, 1, -1), 1);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  ANSWER(select(ends[0] + 1, &set, NULL, NULL, NULL), 1);
  char bytes[10000];
  long received = 0;
  for (ssize_t got; (got = read(ends[0], bytes, sizeof bytes)) > 0;) received += got;
  ANSWER(received, SENT_BYTES);
  pthread_join(thread, NULL);
}

static void uses_a_pipe(void) {
  ANSWER(pipe(ends), 0);
  receive_much();
}

static void uses_a_socket(void) {
  ANSWER(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  receive_much();
}

static void reads_a_silent_pipe(void) {
  ANSWER(pipe(ends), 0);
  race();
  ANSWER(read(ends[0], &first, 1), 1);
}

static void starts_processes(void) {
  pthread_t thread = start(claim, NULL);
  ANSWER(system("test -z \"$LD_PRELOAD$RIFFLE_WORKER\""), 0);
  ANSWER(pipe(ends), 0);
  if (fork() == 0) {
    usleep(2000);
    exit(write(ends[1], "x", 1) != 1);
  }
  char byte = 0;
  ANSWER(read(ends[0], &byte, 1), 1);
  pthread_join(thread, NULL);
}

static void *print_in_parts(void *unused) {
  flockfile(stdout);
  claim(unused);
  funlockfile(stdout);
  puts("done");
  return unused;
}

static void locks_a_stream(void) {
  pthread_t thread = start(print_in_parts, NULL);
  print_in_parts(NULL);
  pthread_join(thread, NULL);
}

static sem_t beaten;

static void *beat(void *count) {
  for (long i = 0; i != (long)count; i++) {
    sleep(1);
    claim((void *)1);
    ends[0]++;
  }
  sem_post(&beaten);
  return NULL;
}

static void hangs_under_a_heartbeat(void) {
  sem_init(&beaten, 0, 0);
  start(beat, (void *)-1);
  sem_wait(&beaten);
}

static void count_alarm(int number) {
  ends[1] += number;
}

static void hangs_under_an_alarm(void) {
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  signal(SIGALRM, count_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_interval.tv_sec = 1, .it_value.tv_sec = 1}, NULL);
  pthread_join(start(claim, (void *)1), NULL);
  pthread_mutex_lock(&lock);
  while (!flag) pthread_cond_wait(&never, &lock);
}

static void joins_a_slow_worker(void) {
  sem_init(&beaten, 0, 0);
  pthread_join(start(beat, (void *)120000), NULL);
}

static void *crash(void *nowhere) {
  *(volatile int *)nowhere = 1;
  return NULL;
}

static void crashes_on_many_threads(void) {
  for (int i = 0; i < 4; i++) start(crash, NULL);
  pthread_exit(NULL);
}

static void report_crash(int number) {
  claim((void *)1);
  signal(number, SIG_DFL);
  raise(number);
}

static void crashes_under_its_own_handler(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash}, NULL);
  pthread_join(start(crash, NULL), NULL);
}

static void *crash_after_work(void *nowhere) {
  for (int i = 0; i < 100; i++) claim(NULL);
  return crash(nowhere);
}

static void leaves_work_behind(void) {
  pthread_detach(start(crash_after_work, NULL));
}

static void *crash_if_first(void *nowhere) {
  claim((void *)2);
  return first == 2 ? crash(nowhere) : NULL;
}

static void starts_a_crowd(void) {
  enum { CROWD = 70 };
  pthread_t threads[CROWD];
  for (int i = 0; i < CROWD - 1; i++) threads[i] = start(claim, (void *)1);
  threads[CROWD - 1] = start(crash_if_first, NULL);
  for (int i = 0; i < CROWD; i++) ANSWER(pthread_join(threads[i], NULL), 0);
}

static void polls_for_a_child(void) {
  pid_t child = fork();
  if (child == 0) {
    char *environment[] = {"PAUSE=0.02", NULL};
    execle("/bin/sh", "sh", "-c", "sleep $PAUSE && exit $0", "5", NULL, environment);
    _exit(1);
  }
  race();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) usleep(100);
  ANSWER(WEXITSTATUS(status), 5);
}

static void note_signal(int number) {
  flag = number;
}

static void handles_urgent_data(void) {
  signal(SIGURG, note_signal);
  race();
  for (volatile long i = 0; i < 30000000; i++) continue;
  ANSWER(flag, 0);
}

static void replaces_itself(void) {
  race();
  execlp("true", "true", NULL);
}

static void *tick_until_cancelled(void *unused) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  return tick(unused);
}

static void cancels(void) {
  pthread_t thread = start(tick_until_cancelled, NULL);
  pthread_cancel(thread);
  pthread_join(thread, NULL);
}

static void starts_no_thread(void) {
  claim(NULL);
}

static const probe probes[] = {{"fresh-state", fresh_state},
                               {"reads-input", reads_input},
                               {"exits-by-schedule", exits_by_schedule},
                               {"crashes-by-schedule", crashes_by_schedule},
                               {"unlocks-twice", unlocks_twice},
                               {"returns-with-threads-alive", returns_with_threads_alive},
                               {"tears-down-under-a-thread", tears_down_under_a_thread},
                               {"main-exits-first", main_exits_first},
                               {"many-threads-in-turn", many_threads_in_turn},
                               {"spins-on-an-atomic", spins_on_an_atomic},
                               {"spins-on-its-own-stack", spins_on_its_own_stack},
                               {"spins-on-an-exchange", spins_on_an_exchange},
                               {"watches-the-clock", watches_the_clock},
                               {"yields-as-it-works", yields_as_it_works},
                               {"polls-for-ever", polls_for_ever},
                               {"works-for-long", works_for_long},
                               {"uses-a-pipe", uses_a_pipe},
                               {"uses-a-socket", uses_a_socket},
                               {"reads-a-silent-pipe", reads_a_silent_pipe},
                               {"starts-processes", starts_processes},
                               {"locks-a-stream", locks_a_stream},
                               {"hangs-under-a-heartbeat", hangs_under_a_heartbeat},
                               {"hangs-under-an-alarm", hangs_under_an_alarm},
                               {"crashes-under-its-own-handler", crashes_under_its_own_handler},
                               {"joins-a-slow-worker", joins_a_slow_worker},
                               {"crashes-on-many-threads", crashes_on_many_threads},
                               {"leaves-work-behind", leaves_work_behind},
                               {"starts-a-crowd", starts_a_crowd},
                               {"polls-for-a-child", polls_for_a_child},
                               {"handles-urgent-data", handles_urgent_data},
                               {"replaces-itself", replaces_itself},
                               {"cancels", cancels},
                               {"starts-no-thread", starts_no_thread},
                               {NULL, NULL}};

RUN_PROBES(probes)
