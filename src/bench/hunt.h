// How soon a search finds a rule, over many seeds.
#ifndef RIFFLE_BENCH_HUNT_H
#define RIFFLE_BENCH_HUNT_H

#include "bench/bench.h"

enum { RF_HUNT_RUNS = 20000 };

// A median is infinite if half of the seeds missed.
typedef struct {
  double runs;
  double seconds;
  uint32_t misses;
} rf_hunt;

// Searches with each seed until `rule` is found, or the options' budget is spent: RF_HUNT_RUNS if
// they have none. It stops once the medians are bound to be infinite.
rf_hunt rf_hunt_for(const rf_bench *bench, const rf_target *target, const char *rule,
                    rf_job_kind kind, rf_options options);

#endif
