// The policy that tries every schedule up to a bound on preemptions, depth first. An early timer,
// a spurious wakeup or an unfair choice counts as one.
#ifndef RIFFLE_WORKER_SCHED_POLICY_EXPLORE_H
#define RIFFLE_WORKER_SCHED_POLICY_EXPLORE_H

#include "protocol/exploration.h"
#include "worker/sched/sched.h"

enum {
  // A run turns fair, which ends any loop that the search could unroll for ever, after this many
  // steps at which threads contend, or this many in all.
  RF_CONTENDED_STEPS = 100000,
  RF_EXPLORED_STEPS = 20000000,
};

struct rf_thread;

// Follows the tree's path, then takes the first way at each new fork and adds it to the path.
const rf_policy *rf_explore_policy(rf_tree *tree);
// A draw of the scenario's, from 0 to `count` - 1, during such a run.
uint32_t rf_explore_draw(uint32_t count);

bool rf_is_exploring(void);
// During such a run: `holder` has this address, which may be on another thread's stack.
void rf_explore_note_pointer(const struct rf_thread *holder, const void *address);

// Moves the path on to the next untried way, and gives its fork; or NULL if there is none.
const rf_fork *rf_tree_advance(rf_tree *tree);

#endif
