// What runs have shown of which write each read saw. Both are known by their places in the code. A
// lock counts as written by each thread that takes it, so there a pair is two critical sections.
#ifndef RIFFLE_WORKER_HARNESS_PAIRS_H
#define RIFFLE_WORKER_HARNESS_PAIRS_H

#include "worker/sched/policy/search.h"

enum { RF_MOST_PAIRS = 1 << 11 };

// Two places at which different threads used one object in one run, not both to read it.
typedef struct {
  uint16_t places[2];  // RF_FIRST and RF_THEN
  uint8_t visits[2];   // to each in that run, as doublings
  uint16_t witness;    // as given to rf_pairs_learn with that run
  uint32_t shown;      // runs in which the second came straight after the first
  uint32_t tried;      // for the caller
  uint32_t last_run;
} rf_pair;

typedef struct {
  bool is_new;   // the run reached a place, or showed a pair, that none had before
  float rarity;  // from 0, if all its pairs are common, to 1
  // What the first thread to reach a new place had last seen, or NULL.
  const rf_pair *cause;
} rf_news;

// Pairs that this run is the first to have or to show get `witness`.
rf_news rf_pairs_learn(const rf_sched_log *log, uint16_t witness);
rf_pair *rf_pairs(uint32_t *count);
// Where a thread that was at `place` last went next.
uint16_t rf_place_after(uint16_t place);

#endif
