// Times the scheduler on threads that each lock, increment and unlock ten times, and prints JSON.
// The rounds take turns and the best of each is kept, so that other load cancels out.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "protocol/strategies.h"
#include "worker/harness/input.h"
#include "worker/harness/trial.h"
#include "worker/sched/backend/fiber_switch.h"

enum { ROUNDS = 9, FEW_THREADS = 3, MANY_THREADS = 30, INCREMENTS = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned counter;
static unsigned thread_count;

static void *count(void *unused) {
  for (int i = 0; i < INCREMENTS; i++) {
    pthread_mutex_lock(&lock);
    counter++;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void program(void) {
  pthread_t threads[MANY_THREADS];
  unsigned wanted = thread_count;
  counter = 0;
  for (unsigned i = 0; i < wanted; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (unsigned i = 0; i < wanted; i++) pthread_join(threads[i], NULL);
  if (counter != wanted * INCREMENTS) abort();
}

static double now_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

typedef struct {
  double step_ns;
  double run_ns;
} cost;

// Whole runs, as a search makes them: the input, the strategy, creation and join included.
static void time_scheduled(cost *best, uint8_t strategy, unsigned threads, unsigned runs) {
  rf_share->job.strategy = strategy;
  thread_count = threads;
  double steps = 0;
  double start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
  for (unsigned i = 0; i < runs; i++, rf_share->tally.runs++) {
    rf_run_plan plan = rf_plan_next_seeded(program);
    rf_execute(&plan);
    rf_input_note_run(rf_share->record.log.steps, 0);
    steps += rf_share->record.log.steps;
  }
  double spent_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
  if (best->run_ns == 0 || spent_ns / runs < best->run_ns)
    *best = (cost){spent_ns / steps, spent_ns / runs};
}

static double time_real_threads_ns(unsigned runs) {
  thread_count = FEW_THREADS;
  double start_ns = now_ns(CLOCK_MONOTONIC);
  for (unsigned i = 0; i < runs; i++) program();
  return (now_ns(CLOCK_MONOTONIC) - start_ns) / runs;
}

#if RF_HAVE_FIBERS
static rf_fiber_context stacks[2];

// The yardstick is a switch that is called and returns, as in a library of fibers.
__attribute__((no_sanitize("thread"), noinline)) static void switch_from(int side) {
  rf_fiber_switch(&stacks[side], &stacks[1 - side]);
}

__attribute__((no_sanitize("thread"))) static void bounce(void *unused) {
  (void)unused;
  for (;;) switch_from(1);
}

__attribute__((no_sanitize("thread"))) static double time_switch_ns(unsigned round_trips) {
  static char stack[16384];
  stacks[1] = rf_fiber_prepare(stack + sizeof stack, bounce, NULL);
  double start_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
  for (unsigned i = 0; i < round_trips; i++) switch_from(0);
  return (now_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / round_trips / 2;
}
#else
static double time_switch_ns(unsigned round_trips) {
  (void)round_trips;
  return 0;
}
#endif

int main(int count, char **words) {
  unsigned runs = count == 2 ? (unsigned)strtoul(words[1], NULL, 10) : 0;
  if (runs == 0) return 2;
  rf_share_privately();
  double real_ns = INFINITY;
  // First, since TSan slows every thread down once it knows of many.
  for (int round = 0; round < ROUNDS; round++)
    real_ns = fmin(real_ns, time_real_threads_ns(1 + runs / 40));
  double switch_ns = INFINITY;
  cost few[RF_STRATEGY_COUNT + 1] = {0};
  cost many[RF_STRATEGY_COUNT + 1] = {0};
  for (int round = 0; round < 2 * ROUNDS; round++) {
    switch_ns = fmin(switch_ns, time_switch_ns(50 * runs));
    for (unsigned i = 0; i <= RF_STRATEGY_COUNT; i++) {
      uint8_t strategy = i < RF_STRATEGY_COUNT ? (uint8_t)i : RF_ANY_STRATEGY;
      if (round < ROUNDS) time_scheduled(&few[i], strategy, FEW_THREADS, runs);
      if (round >= ROUNDS) time_scheduled(&many[i], strategy, MANY_THREADS, 1 + runs / 20);
    }
  }
  printf("{\"switch_ns\":%f,\"real_run_ns\":%f", switch_ns, real_ns);
  for (size_t i = 0; i <= RF_STRATEGY_COUNT; i++) {
    printf(",\"%s\":{\"step_ns\":%f,\"run_ns\":%f,\"many_step_ns\":%f}",
           i < RF_STRATEGY_COUNT ? rf_strategy_names[i] : "mix", few[i].step_ns, few[i].run_ns,
           many[i].step_ns);
  }
  puts("}");
  return 0;
}
