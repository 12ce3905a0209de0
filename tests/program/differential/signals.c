// Signals between threads, waits for them, and timers that send them.
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "transcript.h"

static volatile sig_atomic_t last_code, last_value, is_over;
static _Thread_local volatile sig_atomic_t handled;
static sem_t posted;

static void note(int number, siginfo_t *info, void *context) {
  (void)number, (void)context;
  last_code = info->si_code;
  last_value = info->si_value.sival_int;
  handled++;
  sem_post(&posted);
}

static void handle(int number, int flags) {
  MUST(sigaction(number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO | flags},
                 NULL) == 0);
}

static const sigset_t *only(int number) {
  static _Thread_local sigset_t set;
  sigemptyset(&set);
  if (number != 0) sigaddset(&set, number);
  return &set;
}

static void await_handler(void) {
  MUST(TEMP_FAILURE_RETRY(sem_wait(&posted)) == 0);
}

static void actions(void) {
  struct sigaction old;
  sem_init(&posted, 0, 0);
  handle(SIGUSR1, (int)SA_RESETHAND);
  SHOW(sigaction(SIGUSR1, NULL, &old) == 0 && old.sa_sigaction == note);
  SHOW(kill(getpid(), SIGUSR1) == 0 && handled == 1);
  SHOW(last_code);
  SHOW(signal(SIGUSR1, SIG_IGN) == SIG_DFL);
  SHOW(kill(getpid(), SIGUSR1));
  SHOW(kill(getpid(), NSIG));
  SHOW(signal(SIGUSR2, _exit) == SIG_DFL && signal(SIGUSR2, SIG_DFL) == _exit);
  SHOW(signal(SIGKILL, _exit) == SIG_ERR);
  handle(SIGTRAP, 0);  // which riffle's traps use as well
  SHOW(raise(SIGTRAP) == 0 && handled == 2);
  handle(SIGUSR1, 0);
  SHOW(sigqueue(getpid(), SIGUSR1, (union sigval){7}));
  SHOW(last_code * 100 - last_value);
  SHOW(tgkill(getpid(), gettid(), SIGUSR1) == 0 && handled == 4);
  SHOW(last_code);
}

static void *take_one(void *unused) {
  siginfo_t info;
  SHOW(sigwaitinfo(only(SIGUSR1), &info));
  SHOW(info.si_value.sival_int);
  return unused;
}

static void *suspend(void *unused) {
  SHOW(sigsuspend(only(0)));
  SHOW(handled);
  return unused;
}

static void waits(void) {
  sem_init(&posted, 0, 0);
  handle(SIGUSR1, 0);
  SHOW(sigprocmask(SIG_BLOCK, only(SIGUSR1), NULL));
  SHOW(pthread_sigmask(-1, only(SIGUSR1), NULL));
  SHOW(sigtimedwait(only(SIGUSR1), NULL, &(struct timespec){.tv_nsec = MILLISECOND_NS}));
  SHOW(sigtimedwait(only(SIGUSR1), NULL, BAD_TIME));
  pthread_t thread = start(take_one, NULL);
  MUST(pthread_sigqueue(thread, SIGUSR1, (union sigval){9}) == 0);
  finish(thread);
  thread = start(suspend, NULL);
  MUST(kill(getpid(), SIGUSR1) == 0);
  finish(thread);
  int number = 0;
  kill(getpid(), SIGUSR1);
  SHOW(sigwait(only(SIGUSR1), &number) == 0 && number == SIGUSR1);
  int file = signalfd(-1, only(SIGUSR1), 0);
  kill(getpid(), SIGUSR1);
  SHOW(read(file, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)));
  kill(getpid(), SIGUSR1);
  SHOW(ppoll(NULL, 0, NULL, only(0)));
  SHOW(handled);
}

// Nothing says when the other has begun to wait, so it keeps sending.
static void *pester(void *target) {
  while (!is_over) {
    pthread_kill(*(pthread_t *)target, SIGUSR1);
    usleep(200);
  }
  return NULL;
}

static int ends[2];

static void *write_after_handler(void *target) {
  pthread_kill(*(pthread_t *)target, SIGUSR1);
  await_handler();
  MUST(write(ends[1], "x", 1) == 1);
  return NULL;
}

static void interruptions(void) {
  pthread_t self = pthread_self();
  sem_t never;
  sem_init(&posted, 0, 0);
  sem_init(&never, 0, 0);
  MUST(pipe2(ends, O_CLOEXEC) == 0);
  handle(SIGUSR1, SA_RESTART);
  pthread_t thread = start(write_after_handler, &self);
  SHOW(read(ends[0], &(char){0}, 1));
  finish(thread);
  handle(SIGUSR1, 0);
  thread = start(pester, &self);
  SHOW(pause());
  SHOW(read(ends[0], &(char){0}, 1));
  SHOW(sem_wait(&never));
  SHOW(poll(NULL, 0, -1));
  SHOW(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1));
  SHOW(nanosleep(&(struct timespec){.tv_sec = INT64_MAX / 4}, NULL));
  is_over = true;
  finish(thread);
}

static void call_back(union sigval value) {
  last_value = value.sival_int;
  sem_post(&posted);
}

static void timers(void) {
  sem_init(&posted, 0, 0);
  handle(SIGALRM, 0);
  struct itimerval setting;
  SHOW(getitimer(ITIMER_REAL, &setting) == 0 && !timerisset(&setting.it_value));
  SHOW(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000000}, NULL));
  SHOW(ualarm(2000, 0));
  await_handler();
  SHOW(last_code);
  SHOW(alarm(0));
  const struct itimerspec shortly = {.it_value.tv_nsec = MILLISECOND_NS};
  struct sigevent event = {.sigev_signo = SIGALRM, .sigev_value.sival_int = 5};
  for (int way = 0; way < 2; way++) {
    timer_t timer = NULL;
    struct itimerspec left;
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    SHOW(timer_settime(timer, 0, &shortly, NULL));
    await_handler();
    SHOW(last_value);
    SHOW(timer_gettime(timer, &left) == 0 && ns_of(left.it_value) == 0);
    SHOW(timer_delete(timer));
    event = (struct sigevent){.sigev_notify = SIGEV_THREAD,
                              .sigev_notify_function = call_back,
                              .sigev_value.sival_int = 6};
  }
}

static void *answer_child(void *unused) {
  MUST(write(ends[1], "x", 1) == 1);
  return unused;
}

// The child ends only once another thread has written to it.
static void waits_for_children(void) {
  MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  for (int way = 0; way < 3; way++) {
    pid_t child = fork();
    if (child == 0) _exit(read(ends[0], &(char){0}, 1) == 1 ? 3 : 4);
    pthread_t thread = start(answer_child, NULL);
    int status = 0;
    siginfo_t info = {0};
    if (way == 0) SHOW(wait(&status) == child);
    if (way == 1) SHOW(wait4(child, &status, 0, &(struct rusage){0}) == child);
    if (way == 2) SHOW(waitid(P_PID, (id_t)child, &info, WEXITED));
    SHOW(WEXITSTATUS(status) + info.si_status);
    finish(thread);
  }
  SHOW(wait(NULL));
}

static void *echo_lines(void *back) {
  FILE *lines = fdopen(ends[0], "r");
  long count = 0;
  for (char line[16]; lines != NULL && fgets(line, sizeof line, lines) != NULL;) count++;
  if (lines != NULL) fclose(lines);
  *(long *)back = count;
  return NULL;
}

// It is more than a pipe holds.
static void stdio_on_a_pipe(void) {
  long count = 0;
  MUST(pipe(ends) == 0);
  pthread_t thread = start(echo_lines, &count);
  FILE *lines = fdopen(ends[1], "w");
  MUST(lines != NULL);
  for (int i = 0; i < 30000; i++) fprintf(lines, "%d\n", i);
  SHOW(fclose(lines));
  finish(thread);
  SHOW(count);
}

const section signal_sections[] = {{"signal-actions", actions},
                                   {"signal-waits", waits},
                                   {"interruptions", interruptions},
                                   {"signal-timers", timers},
                                   {"waits-for-children", waits_for_children},
                                   {"stdio-on-a-pipe", stdio_on_a_pipe},
                                   {NULL, NULL}};
