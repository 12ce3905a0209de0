// Runs generated programs under the quick race check and under TSan, with the same schedule, and
// prints how often each saw a race. A program is either kept to a discipline, or wild.
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "worker/harness/input.h"
#include "worker/harness/trial.h"
#include "worker/races/check.h"

enum { MOST_THREADS = 4, IDLE_THREADS = 6, BYTES = 40 };

typedef struct shared {
  pthread_mutex_t mutex;
  pthread_rwlock_t rwlock;
  sem_t semaphore;
  pthread_once_t once;
  int flags[2];
  char *block;
  _Alignas(16) char bytes[BYTES];
  struct part {
    struct shared *all;
    uint64_t seed;
  } parts[MOST_THREADS];
} shared;

static uint64_t program_seed;
static bool is_wild;
static bool has_report;

// TSan asks this before it prints a report. With `true` it carries on in silence.
bool on_report(const void *report,
               bool suppressed) __asm__("_ZN6__tsan8OnReportEPKNS_10ReportDescEb");
__attribute__((disable_sanitizer_instrumentation)) bool on_report(const void *report,
                                                                  bool suppressed) {
  (void)report, (void)suppressed;
  return has_report = true;
}

#define ROLL(sides) rf_random_below(dice, sides)

#define READ_OR_WRITE(type, alignment)                                           \
  do {                                                                           \
    typedef volatile __typeof__(type) __attribute__((aligned(alignment))) value; \
    value *there = (value *)(at - (uintptr_t)at % (alignment));                  \
    if (writes)                                                                  \
      *there = 0;                                                                \
    else                                                                         \
      (void)*there;                                                              \
  } while (0)

static void touch(rf_random *dice, char *bytes, bool writes) {
  char *at = bytes + ROLL(BYTES - 16);
  char own[16] = "";
  size_t size = 1 + ROLL(15);
  switch (ROLL(9)) {
    case 0:
      READ_OR_WRITE(uint8_t, 1);
      break;
    case 1:
      READ_OR_WRITE(uint16_t, 2);
      break;
    case 2:
      READ_OR_WRITE(uint32_t, 4);
      break;
    case 3:
      READ_OR_WRITE(uint64_t, 8);
      break;
    case 4:
      READ_OR_WRITE(uint64_t, 1);
      break;
    case 5:
      READ_OR_WRITE(unsigned __int128, 16);
      break;
    case 6:
      memcpy(writes ? at : own, writes ? own : at, size);
      break;
    case 7:
      snprintf(writes ? at : own, size, "%s", writes ? own : at);
      break;
    default:
      if (writes)
        __atomic_store_n(at, 0, __ATOMIC_RELAXED);
      else
        __atomic_load_n(at, __ATOMIC_RELAXED);
  }
}

enum { MUTEX, RWLOCK, SEMAPHORE, EXCHANGE, COMPARE, FENCES, GUARDS };

static void enter(shared *all, unsigned guard, bool writes) {
  int *flag = &all->flags[0];
  if (guard == MUTEX) pthread_mutex_lock(&all->mutex);
  if (guard == RWLOCK) (writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&all->rwlock);
  if (guard == SEMAPHORE) sem_wait(&all->semaphore);
  while (guard == EXCHANGE && __atomic_exchange_n(flag, 1, __ATOMIC_ACQUIRE)) sched_yield();
  while (guard == COMPARE && !__sync_bool_compare_and_swap(flag, 0, 1)) sched_yield();
  while (guard == FENCES && __atomic_fetch_or(flag, 1, __ATOMIC_RELAXED)) sched_yield();
  if (guard == FENCES) __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static void leave(shared *all, unsigned guard) {
  int *flag = &all->flags[0];
  if (guard == MUTEX) pthread_mutex_unlock(&all->mutex);
  if (guard == RWLOCK) pthread_rwlock_unlock(&all->rwlock);
  if (guard == SEMAPHORE) sem_post(&all->semaphore);
  if (guard == EXCHANGE) __atomic_store_n(flag, 0, __ATOMIC_RELEASE);
  if (guard == COMPARE) __atomic_fetch_sub(flag, 1, __ATOMIC_RELEASE);
  if (guard == FENCES) __atomic_thread_fence(__ATOMIC_RELEASE);
  if (guard == FENCES) __atomic_store_n(flag, 0, __ATOMIC_RELAXED);
}

// The pointer itself orders nothing. A block is only read, since it may have been freed.
static void use_heap(rf_random *dice, shared *all, bool writes) {
  if (writes) {
    char *fresh = ROLL(2) == 0 ? calloc(1, BYTES << ROLL(8)) : NULL;
    free(__atomic_exchange_n(&all->block, fresh, __ATOMIC_RELAXED));
    return;
  }
  char *block = __atomic_load_n(&all->block, __ATOMIC_RELAXED);
  if (block != NULL) (void)((volatile char *)block)[ROLL(BYTES)];
}

static void use_data(rf_random *dice, shared *all, bool writes) {
  if (program_seed % 4 == 0)
    use_heap(dice, all, writes);
  else
    touch(dice, all->bytes, writes);
}

static void keep_discipline(rf_random *dice, shared *all, unsigned guard) {
  bool writes = ROLL(2);
  enter(all, guard, writes);
  use_data(dice, all, writes);
  if (ROLL(2) == 0) sched_yield();
  leave(all, guard);
}

static void do_nothing(void) {}

static void run_wild(rf_random *dice, shared *all) {
  int *flag = &all->flags[program_seed % 3 == 0 ? ROLL(2) : 0];
  int order = (int)ROLL(6);
  int expected = (int)ROLL(2);
  switch (ROLL(14)) {
    case 0:
      __atomic_load_n(flag, __ATOMIC_RELAXED);
      break;
    case 1:
      __atomic_load_n(flag, __ATOMIC_ACQUIRE);
      break;
    case 2:
      __atomic_store_n(flag, expected, __ATOMIC_RELAXED);
      break;
    case 3:
      __atomic_store_n(flag, expected, __ATOMIC_RELEASE);
      break;
    case 4:
      __atomic_fetch_xor(flag, 1, order);
      break;
    case 5:
      __atomic_compare_exchange_n(flag, &expected, 1, false, order, __ATOMIC_RELAXED);
      break;
    case 6:
      __atomic_thread_fence(order);
      break;
    case 7:
      (expected ? __tsan_acquire : __tsan_release)(flag);
      break;
    case 8:
      pthread_once(&all->once, do_nothing);
      break;
    case 9:
      keep_discipline(dice, all, ROLL(EXCHANGE));
      break;
    case 10:
      sched_yield();
      break;
    default:
      use_data(dice, all, ROLL(2));
  }
}

static void *run_part(void *argument) {
  const struct part *part = argument;
  shared *all = part->all;
  rf_random *dice = &(rf_random){part->seed};
  for (uint32_t left = 1 + ROLL(8); left > 0; left--) {
    if (is_wild)
      run_wild(dice, all);
    else
      keep_discipline(dice, all, program_seed / 4 % GUARDS);
  }
  return NULL;
}

static void *idle(void *unused) {
  return unused;
}

static void program(void) {
  rf_random *dice = &(rf_random){program_seed};
  shared *all = calloc(1, sizeof *all);
  sem_init(&all->semaphore, 0, 1);
  pthread_t threads[MOST_THREADS];
  // So that the others' ids lie on both sides of a clock's first block.
  for (uint32_t i = ROLL(2) * IDLE_THREADS; i > 0; i--) {
    pthread_create(threads, NULL, idle, NULL);
    pthread_join(threads[0], NULL);
  }
  uint32_t count = 2 + ROLL(MOST_THREADS - 1);
  for (uint32_t i = 0; i < count; i++) {
    all->parts[i] = (struct part){all, rf_random_next(dice)};
    pthread_create(&threads[i], NULL, run_part, &all->parts[i]);
  }
  for (uint32_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
  pthread_mutex_destroy(&all->mutex);
  free(all->block);
  free(all);
}

static void execute(const rf_run_plan *plan) {
  rf_execute(plan);
  if (rf_share->record.state != RF_RECORD_FINISHED) abort();
}

// generated wild|disciplined COUNT
int main(int count, char **words) {
  if (count != 3) return 2;
  is_wild = strcmp(words[1], "wild") == 0;
  rf_share_privately();
  if (!rf_races_can_check()) return 1;
  unsigned seen[2][2] = {{0}};
  for (rf_tally *tally = &rf_share->tally; tally->runs < strtoul(words[2], NULL, 10);
       tally->runs++) {
    program_seed = rf_scramble(tally->runs);
    rf_run_plan plan = rf_plan_next_seeded(program);
    bool is_suspected = has_report = false;
    rf_races_begin(&is_suspected);
    execute(&plan);
    rf_races_end();
    if (has_report) return 1;
    execute(&plan);
    seen[is_suspected][has_report]++;
  }
  printf("{\"neither\":%u,\"tsan\":%u,\"quick\":%u,\"both\":%u}\n", seen[0][0], seen[0][1],
         seen[1][0], seen[1][1]);
  return 0;
}
