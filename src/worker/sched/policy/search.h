// The policy that searches: a strategy picks the threads, and disturbances fall at random.
#ifndef RIFFLE_WORKER_SCHED_POLICY_SEARCH_H
#define RIFFLE_WORKER_SCHED_POLICY_SEARCH_H

#include "worker/sched/sched.h"
#include "worker/sched/touch.h"

enum { RF_FOCUS_SITES = 6, RF_FOCUS_THREADS = 16 };

// The operations that a strategy attends to, and how many each thread is expected to make.
typedef struct {
  // The first RF_FOCUS_SITES are as rf_site_code gives them, or 0. A vector compares all at once.
  uint16_t sites __attribute__((vector_size(16)));
  uint8_t counts[RF_FOCUS_THREADS];  // the last is the mean of that thread and all later ones
  uint8_t threads;                   // that are expected
} rf_focus;

static inline bool rf_focus_has(const rf_focus *focus, const void *site) {
  return (unsigned __int128)(focus->sites == rf_site_code(site)) != 0;
}

typedef struct {
  uint64_t seed;
  uint32_t strategy;       // an index into rf_strategy_names
  uint32_t depth;          // how much a strategy should stir, from 0 to 7
  uint32_t length;         // a guess at the run's steps
  uint32_t disturb_every;  // mean steps between early timers or spurious wakeups; 0 for none
  bool stalls;             // each of those stalls a thread instead
  rf_focus focus;
  uint32_t fork_at;  // from this step, unless 0, it is uniform random with a seed of its own
  uint32_t fork_seed;
} rf_search_plan;

// The same plan always gives the same schedule, whatever ran before.
const rf_policy *rf_search_policy(const rf_search_plan *plan);

#endif
