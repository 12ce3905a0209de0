// The quick race check: a filter that stands in for TSan in most runs of a search. It is linked
// into a target's thread build with --wrap, in front of TSan, and only ever raises a suspicion.
//
//   accesses.c, atomics.c   the hooks that instrumented code calls
//   inside_tsan.c           the calls within TSan that its interceptors and annotations come to
//   order.c                 vector clocks, by TSan's rules
//   shadow.c                the accesses that may yet race, for each word of memory
//   check.c                 starts and ends a run, and proves that the wrappers are in place
//
// In doubt it orders less, so it may suspect a run that TSan passes, and never the other way round.
#ifndef RIFFLE_WORKER_RACES_RACES_H
#define RIFFLE_WORKER_RACES_RACES_H

#include "worker/races/check.h"
#include "worker/sched/core.h"

// A bit in common means that two accesses cannot race. The values are TSan's.
enum { RF_RACE_WRITE = 0, RF_RACE_READ = 1, RF_RACE_ATOMIC = 2 };

enum { RF_RACE_THREADS = 64, RF_RACE_LANES_A_BLOCK = 8 };

// A thread's time moves on at each of its releases.
typedef union {
  int16_t __attribute__((vector_size(16))) blocks[RF_RACE_THREADS / RF_RACE_LANES_A_BLOCK];
  int16_t times[RF_RACE_THREADS];
} rf_race_clock;

RF_INLINE void rf_clear_race_clock(rf_race_clock *clock) {
  __builtin_memset_inline(clock, 0, sizeof *clock);  // a call would come back here through TSan
}

// A thread and one of its times, which compare as one.
typedef union {
  struct {
    int16_t time;
    uint16_t thread;
  };
  uint32_t both;
} rf_race_stamp;

typedef struct {
  rf_race_clock clock;
  rf_race_clock fenced;                      // its clock at its last release fence
  rf_race_clock pending;                     // what its next acquire fence will add
  uint32_t ignores_accesses, ignores_order;  // depths
  bool has_fenced;
  rf_race_stamp now;
} rf_racer;

typedef struct {
  bool *is_suspected;
  uint32_t racer_count;
  rf_racer racers[RF_RACE_THREADS];
} rf_race_state;

extern __attribute__((visibility("hidden"))) rf_race_state rf_races;

// Whether the calling thread's business goes to this check, and not to TSan.
RF_INLINE bool rf_races_listen(void) {
  return rf_sched.is_screened && rf_self != NULL;
}

// Also when the run outgrows a table.
static inline void rf_races_suspect(void) {
  *rf_races.is_suspected = true;
}

// ---- order.c

void rf_order_begin_run(void);
rf_racer *rf_admit_racer(void);

RF_INLINE rf_racer *rf_known_racer(void) {
  unsigned id = rf_self->id;
  return RF_LIKELY(id < rf_races.racer_count) ? &rf_races.racers[id] : NULL;
}

RF_INLINE rf_racer *rf_racer_here(void) {
  rf_racer *known = rf_known_racer();
  return RF_LIKELY(known != NULL) ? known : rf_admit_racer();
}

void rf_order_acquire(uintptr_t address);
void rf_order_release(uintptr_t address);
// What an atomic operation orders. `order` is C11's.
void rf_order_atomic(uintptr_t address, bool reads, bool writes, unsigned order);
void rf_order_fence(unsigned order);

// ---- The wrappers

#define RF_TSAN_HOOK(name) __wrap___tsan_##name
// A tail call, so that TSan takes the subject's code to be its caller.
#define RF_UNLESS_LISTENING(name, arguments)                  \
  extern __typeof__(RF_TSAN_HOOK(name)) __real___tsan_##name; \
  if (!rf_races_listen()) RF_TAIL_CALL return __real___tsan_##name arguments

#endif
