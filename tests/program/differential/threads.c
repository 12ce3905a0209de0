// Threads, their attributes and their clocks.
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>

#include "transcript.h"

enum { STACK_BYTES = 4 << 20 };

static sem_t go, gone;

static void *await_go(void *unused) {
  sem_wait(&go);
  sem_post(&gone);
  return unused;
}

static void joins(void) {
  sem_init(&go, 0, 0);
  sem_init(&gone, 0, 0);
  SHOW(pthread_join(pthread_self(), NULL));
  SHOW(pthread_tryjoin_np(pthread_self(), NULL));
  pthread_t thread = start(await_go, &go);
  SHOW(pthread_tryjoin_np(thread, NULL));
  SHOW(pthread_timedjoin_np(thread, NULL, soon(CLOCK_REALTIME)));
  SHOW(pthread_timedjoin_np(thread, NULL, LONG_AGO));
  SHOW(pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC)));
  SHOW(pthread_clockjoin_np(thread, NULL, CLOCK_BOOTTIME, LONG_AGO));
  SHOW(pthread_kill(thread, 0));
  SHOW(pthread_detach(thread));
  SHOW(pthread_detach(thread));
  SHOW(pthread_join(thread, NULL));
  SHOW(pthread_tryjoin_np(thread, NULL));
  sem_post(&go);
  sem_wait(&gone);
}

static void *describe_self(void *stack) {
  sem_wait(&go);
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  SHOW(sigismember(&mask, SIGUSR1));
  SHOW((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack < STACK_BYTES);
  pthread_attr_t own;
  size_t guard_bytes = 0;
  SHOW(pthread_getattr_np(pthread_self(), &own));
  SHOW(pthread_attr_getguardsize(&own, &guard_bytes) + (long)guard_bytes);
  pthread_attr_destroy(&own);
  int policy = 0;
  SHOW(pthread_getschedparam(pthread_self(), &policy, &(struct sched_param){0}) + policy);
  char name[16] = "";
  SHOW(pthread_getname_np(pthread_self(), name, sizeof name) + (strcmp(name, "described") == 0));
  SHOW(pthread_getname_np(pthread_self(), name, 4));
  return NULL;
}

static void start_described(pthread_attr_t *attributes, void *stack) {
  pthread_t thread;
  SHOW(pthread_create(&thread, attributes, describe_self, stack));
  SHOW(pthread_setname_np(thread, "described"));
  SHOW(pthread_setname_np(thread, "sixteen letters!"));
  sem_post(&go);
  finish(thread);
  pthread_attr_destroy(attributes);
}

static void attributes(void) {
  sem_init(&go, 0, 0);
  pthread_attr_t wanted;
  pthread_attr_init(&wanted);
  pthread_attr_setguardsize(&wanted, 1 << 16);
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR1);
  pthread_attr_setsigmask_np(&wanted, &mask);
  start_described(&wanted, NULL);

  void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_attr_init(&wanted);
  pthread_attr_setstack(&wanted, stack, STACK_BYTES);
  start_described(&wanted, stack);
  munmap(stack, STACK_BYTES);
}

static void *end_by_cancel(void *unused) {
  int old = 0;
  SHOW(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old) + old);
  SHOW(pthread_setcancelstate(7, NULL));
  SHOW(pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &old) + old);
  SHOW(pthread_setcanceltype(7, NULL));
  SHOW(pthread_cancel(pthread_self()));
  pthread_testcancel();
  SHOW(usleep(1));
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  pthread_testcancel();
  return unused;
}

static void *end_by_exit(void *result) {
  pthread_exit(result);
}

static void endings(void) {
  SHOW(finish(start(end_by_cancel, NULL)) == PTHREAD_CANCELED);
  SHOW(finish(start(end_by_exit, &go)) == &go);
}

static void clocks(void) {
  struct timespec now;
  struct timeval day;
  for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_TAI + 1; clock++) {
    SHOW(clock_gettime(clock, &now));
    SHOW(clock_nanosleep(clock, TIMER_ABSTIME, LONG_AGO, NULL));
    if (clock != CLOCK_PROCESS_CPUTIME_ID) SHOW(clock_nanosleep(clock, 0, BAD_TIME, NULL));
  }
  time_t first_s = time(NULL);
  SHOW(gettimeofday(&day, &(struct timezone){0}) + (labs(day.tv_sec - first_s) < 60));
  SHOW(timespec_get(&now, TIME_UTC) + (labs(now.tv_sec - first_s) < 60));
  SHOW(timespec_get(&now, 0));
  SHOW(labs(now_ns(CLOCK_REALTIME_COARSE) / SECOND_NS - first_s) < 60);
  SHOW(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now));
  SHOW(labs(now_ns(CLOCK_MONOTONIC) - ns_of(now)) / SECOND_NS < 60);
}

static void sleeps(void) {
  const clockid_t working[] = {CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID, 0};
  clockid_t own = 0;
  SHOW(pthread_getcpuclockid(pthread_self(), &own));
  SHOW(nanosleep(BAD_TIME, NULL));
  SHOW(nanosleep(LONG_AGO, NULL));
  SHOW(sleep(0));
  SHOW(sched_yield());
  for (size_t i = 0; i < sizeof working / sizeof *working; i++) {
    clockid_t clock = working[i] != 0 ? working[i] : own;
    int64_t before_ns = now_ns(clock);
    clock_t ticks = times(&(struct tms){0});
    SHOW(usleep(60000));
    SHOW(times(&(struct tms){0}) - ticks >= 4);
    SHOW(now_ns(clock) - before_ns < (int64_t)30 * MILLISECOND_NS);
    for (before_ns = now_ns(clock); now_ns(clock) - before_ns < MILLISECOND_NS / 10;) continue;
  }
}

const section thread_sections[] = {{"joins", joins},     {"attributes", attributes},
                                   {"endings", endings}, {"clocks", clocks},
                                   {"sleeps", sleeps},   {NULL, NULL}};
