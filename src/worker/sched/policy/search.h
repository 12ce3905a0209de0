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

// The strategy that follows orders. It has no name, since only feedback gives it any.
enum { RF_STRATEGY_STEER = RF_STRATEGY_COUNT };
enum { RF_FIRST, RF_THEN, RF_MAX_ORDERS = 6, RF_MOST_LATENESS = 7 };

// That one thread pass a place, and then another thread pass a second, on the same object.
typedef struct {
  uint16_t places[2];  // as rf_place_code gives them
  // A random number of visits to one of them, below 2 to this power, do not count.
  uint8_t late_side, lateness;
} rf_order;

typedef struct {
  uint32_t count;
  rf_order items[RF_MAX_ORDERS];
} rf_orders;

typedef struct {
  uint64_t seed;
  uint32_t strategy;       // an index into rf_strategy_names, or RF_STRATEGY_STEER
  uint32_t depth;          // how much a strategy should stir, from 0 to 7
  uint32_t length;         // a guess at the run's steps
  uint32_t disturb_every;  // mean steps between early timers or spurious wakeups; 0 for none
  bool stalls;             // each of those stalls a thread instead
  rf_focus focus;
  rf_orders orders;
  uint32_t fork_at;  // from this step, unless 0, it is uniform random with a seed of its own
  uint32_t fork_seed;
} rf_search_plan;

// The same plan always gives the same schedule, whatever ran before.
const rf_policy *rf_search_policy(const rf_search_plan *plan);

#endif
