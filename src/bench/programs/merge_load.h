// The load that merge.c and arrow_merge.cc both carry, with no tester, and their command line:
// `PROGRAM ready|pool VALUES` prints {"value_ns":…}.
#ifndef RIFFLE_BENCH_PROGRAMS_MERGE_LOAD_H
#define RIFFLE_BENCH_PROGRAMS_MERGE_LOAD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VALUES_PER_SOURCE = 100, MERGE_LIMIT = 4, POOL_THREADS = 2 };

static inline double now_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// `merge` reads that many sources, waiting on each value, and returns how many values came.
static inline int time_merge(int count, char **words,
                             size_t (*merge)(bool on_pool, size_t sources)) {
  if (count != 3) return 2;
  bool on_pool = strcmp(words[1], "pool") == 0;
  size_t sources = 1 + strtoul(words[2], NULL, 10) / VALUES_PER_SOURCE;
  clockid_t clock = on_pool ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  double start_ns = now_ns(clock);
  size_t values = merge(on_pool, sources);
  printf("{\"value_ns\":%f}\n", (now_ns(clock) - start_ns) / (double)values);
  return values == sources * VALUES_PER_SOURCE ? 0 : 1;
}

#endif
