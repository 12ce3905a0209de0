// The policies for long runs, where a random step is seldom one that matters. Earlier runs say at
// which places threads contend for an object, and how busy each is. Threads run on past the rest,
// and a rare place gets as many switches as a busy one.
//
// Each of these first learns from the last run that had either, which may have been in a child
// process.
#ifndef RIFFLE_WORKER_SCHED_POLICY_CONTENTION_H
#define RIFFLE_WORKER_SCHED_POLICY_CONTENTION_H

#include "worker/sched/sched.h"

// A random walk that switches only at those places.
const rf_policy *rf_contended_walk_policy(uint64_t seed);

typedef struct {
  uint32_t usual, most;   // times in a run
  rf_preemption suspect;  // places that are far likelier than the rest
} rf_lingering;

// At a few of them a thread lingers until no other can run.
const rf_policy *rf_linger_policy(uint64_t seed, const rf_lingering *lingering);

#endif
