// Two threads in a loop that LOOP names. The jobs end after many laps, and the rest never do.
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "riffle/test.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int global_count;
static int *heap_count;

__attribute__((noinline)) static int add(int *count, int amount) {
  pthread_mutex_lock(&mutex);
  int sum = *count += amount;
  pthread_mutex_unlock(&mutex);
  return sum;
}

// It leaves no count in a register or a frame.
__attribute__((noinline)) static bool reaches(int *count, int end) {
  pthread_mutex_lock(&mutex);
  bool has_reached = ++*count >= end;
  pthread_mutex_unlock(&mutex);
  return has_reached;
}

static void job_that_locks(bool is_first) {
  (void)is_first;
  for (int i = 0; i < 100000; i++) add(&global_count, 0);
}

static void job_counted_in_a_global(bool is_first) {
  (void)is_first;
  while (!reaches(&global_count, 200000)) continue;
}

static void job_counted_on_the_heap(bool is_first) {
  (void)is_first;
  while (!reaches(heap_count, 200000)) continue;
}

static void job_that_yields(bool is_first) {
  for (int i = 0; is_first && i < 300000; i++) sched_yield();
}

static void job_that_sleeps(bool is_first) {
  for (int i = 0; is_first && i < 300000; i++) usleep(10);
}

static void job_of_long_sleeps(bool is_first) {
  for (int i = 0; is_first && i < 10; i++) sleep(36000);
  if (is_first) add(&global_count, 1);
  while (add(&global_count, 0) == 0) usleep(10);
}

static void job_under_a_watchdog(bool is_first) {
  static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
  if (is_first) {
    job_that_locks(true);
    add(&global_count, 1);
    pthread_cond_signal(&ended);
    return;
  }
  const struct timespec limit = {.tv_sec = time(NULL) + 600};
  pthread_mutex_lock(&mutex);
  while (global_count == 0) {
    if (pthread_cond_timedwait(&ended, &mutex, &limit) != 0) abort();
  }
  pthread_mutex_unlock(&mutex);
}

static void spins_on_a_lock(bool is_first) {
  (void)is_first;
  while (add(&global_count, 0) == 0) continue;
}

static void polls(bool is_first) {
  while (is_first && add(&global_count, 0) == 0) usleep(1000);
}

static void polls_by_the_clock(bool is_first) {
  for (struct timespec next; is_first && add(&global_count, 0) == 0;) {
    clock_gettime(CLOCK_MONOTONIC, &next);
    next.tv_sec++;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
  }
}

// ASan gives each call of it a frame in a new place.
__attribute__((noinline)) static void nap(void) {
  struct timespec time = {.tv_nsec = 1000000};
  nanosleep(&time, NULL);
}

static void polls_with_a_local(bool is_first) {
  while (is_first && add(&global_count, 0) == 0) nap();
}

// Nothing tells it from a job that would end after some more laps.
static void counts_for_ever(bool is_first) {
  while (is_first && add(&global_count, 1) > 0) sched_yield();
}

static void counts_on_the_heap_for_ever(bool is_first) {
  while (is_first && !reaches(heap_count, 1 << 30)) sched_yield();
}

static void (*loop)(bool is_first);

static void *run_first(void *unused) {
  loop(true);
  return unused;
}

void rf_test(void) {
  static const struct {
    const char *name;
    void (*run)(bool is_first);
  } loops[] = {{"job-that-locks", job_that_locks},
               {"job-counted-in-a-global", job_counted_in_a_global},
               {"job-counted-on-the-heap", job_counted_on_the_heap},
               {"job-that-yields", job_that_yields},
               {"job-that-sleeps", job_that_sleeps},
               {"job-of-long-sleeps", job_of_long_sleeps},
               {"job-under-a-watchdog", job_under_a_watchdog},
               {"spins-on-a-lock", spins_on_a_lock},
               {"polls", polls},
               {"polls-with-a-local", polls_with_a_local},
               {"polls-by-the-clock", polls_by_the_clock},
               {"counts-for-ever", counts_for_ever},
               {"counts-on-the-heap-for-ever", counts_on_the_heap_for_ever}};
  const char *name = getenv("LOOP");
  for (size_t i = 0; name != NULL && i < sizeof loops / sizeof *loops; i++) {
    if (strcmp(name, loops[i].name) == 0) loop = loops[i].run;
  }
  if (loop == NULL) abort();
  global_count = 0;
  heap_count = calloc(1, sizeof *heap_count);
  pthread_t thread;
  pthread_create(&thread, NULL, run_first, NULL);
  loop(false);
  pthread_join(thread, NULL);
  free(heap_count);
}

#ifndef AS_TARGET
int main(void) {
  rf_test();
  return 0;
}
#endif
