#include "worker/sched/free.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/random.h"
#include "base/util.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(pthread_create);
RF_DECLARE_REAL(pthread_setspecific);
RF_DECLARE_REAL(nanosleep);
RF_DECLARE_REAL(sched_yield);

_Thread_local rf_free_thread *rf_free_self;

typedef struct {
  rf_free_thread thread;
  void *(*main)(void *);
  void *argument;
  bool taken;
} slot;

static struct {
  rf_sched_log *log;
  uint64_t seed;
  uint32_t jitter_one_in;
  uint32_t created;
  uint32_t live;
  pthread_key_t exit_key;
  slot slots[4096];
} run;

static void vacate(void *argument) {
  slot *own = argument;
  rf_free_self = NULL;
  rf_tsan_release(&run.live);
  __atomic_store_n(&own->taken, false, __ATOMIC_RELEASE);
  if (__atomic_sub_fetch(&run.live, 1, __ATOMIC_ACQ_REL) == 0) rf_futex_wake(&run.live);
}

static void *thread_main(void *argument) {
  slot *own = argument;
  RF_REAL(pthread_setspecific)(run.exit_key, own);
  rf_free_self = &own->thread;
  rf_jitter();
  return own->main(own->argument);
}

// Threads past the last id share it: ids only label events.
static rf_free_thread new_thread(uint32_t number) {
  uint16_t id = (uint16_t)(number < RF_MAX_THREADS ? number : RF_MAX_THREADS - 1);
  run.log->thread_names[id][0] = '\0';
  if (id >= run.log->thread_count) run.log->thread_count = id + 1U;
  return (rf_free_thread){.id = id, .random = rf_hash_number(run.seed, number)};
}

static slot *take_slot(void) {
  for (slot *next = run.slots; next < run.slots + RF_COUNT(run.slots); next++) {
    if (!__atomic_exchange_n(&next->taken, true, __ATOMIC_ACQUIRE)) return next;
  }
  return NULL;
}

int rf_free_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *),
                   void *argument, const char *name) {
  slot *taken = take_slot();
  if (taken == NULL) return EAGAIN;
  taken->thread = new_thread(__atomic_add_fetch(&run.created, 1, __ATOMIC_RELAXED));
  if (name != NULL) RF_SET_TEXT(run.log->thread_names[taken->thread.id], name);
  taken->main = main;
  taken->argument = argument;
  __atomic_add_fetch(&run.live, 1, __ATOMIC_RELAXED);
  int error = RF_REAL(pthread_create)(thread, attributes, thread_main, taken);
  if (error != 0) {
    __atomic_store_n(&taken->taken, false, __ATOMIC_RELEASE);
    __atomic_sub_fetch(&run.live, 1, __ATOMIC_RELAXED);
  }
  rf_jitter();
  return error;
}

void rf_free_name(const char *name) {
  RF_SET_TEXT(run.log->thread_names[rf_free_self->id], name);
}

void rf_free_delay(void) {
  rf_free_thread *self = rf_free_self;
  if (run.jitter_one_in == 0 || self->observing != 0) return;
  rf_random dice = {self->random};
  bool delay = rf_random_below(&dice, run.jitter_one_in) == 0;
  uint32_t kind = rf_random_below(&dice, 8);
  uint32_t amount = rf_random_below(&dice, 1000);
  self->random = dice.state;
  if (!delay) return;
  RF_KEEP_ERRNO;
  if (kind == 0) {
    RF_REAL(sched_yield)();
  } else if (kind < 4) {
    for (volatile uint32_t spins = amount * 8; spins > 0; spins--) continue;
  } else {
    RF_REAL(nanosleep)(&(struct timespec){.tv_nsec = (long)amount * (kind == 7 ? 400 : 60)}, NULL);
  }
}

void rf_free_run(rf_sched_log *log, uint64_t seed, uint32_t jitter_one_in, void (*main)(void)) {
  if (run.log == NULL) {
    pthread_key_create(&run.exit_key, vacate);
    prctl(PR_SET_TIMERSLACK, 1000);  // or every short sleep lasts 50 microseconds longer
  }
  run.log = log;
  run.seed = seed;
  run.jitter_one_in = jitter_one_in;
  run.created = 0;
  rf_log_clear(log);

  static rf_free_thread first;
  first = new_thread(0);
  rf_free_self = &first;
  main();
  rf_free_self = NULL;
  for (uint32_t live; (live = __atomic_load_n(&run.live, __ATOMIC_ACQUIRE)) != 0;) {
    rf_futex_wait(&run.live, live);
  }
  rf_tsan_acquire(&run.live);
}
