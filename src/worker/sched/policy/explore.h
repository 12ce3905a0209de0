// The policy that tries every schedule up to a bound on preemptions, depth first. An early timer or
// a spurious wakeup counts as one.
#ifndef RIFFLE_SCHED_POLICY_EXPLORE_H
#define RIFFLE_SCHED_POLICY_EXPLORE_H

#include "sched/sched.h"

enum {
  RF_MAX_PREEMPTIONS = 7,
  RF_MAX_CHOICES = 1 << 18,
  RF_SEEN_STATES = 1 << 21,
  // A run turns fair, which ends any loop that the search could unroll for ever, after this many
  // steps at which threads contend, or this many in all.
  RF_CONTENDED_STEPS = 100000,
  RF_EXPLORED_STEPS = 20000000,
};

struct rf_thread;

typedef struct {
  uint32_t taken;
  uint32_t count;
  bool is_draw;
} rf_choice;

// The search's whole state. It is plain data, so it can outlast the process of any one run.
typedef struct {
  uint32_t bound;
  bool reduce;              // skip a state that an equivalent order has reached
  bool draws_only;          // take the first schedule, and no other
  bool cut;                 // the path has reached such a state, and does not branch again
  bool misfit;              // a run did not offer the choices that it had before
  uint64_t ops;             // a bit for each rf_op that has been a point
  uint32_t reached_stacks;  // by rf_stack_bit: those that another thread has had a pointer into
  uint32_t length;
  rf_choice path[RF_MAX_CHOICES];
  uint64_t seen[RF_SEEN_STATES];  // losing an entry only costs time
} rf_tree;

// Follows the tree's path, then takes the first of each new choice and adds it to the path.
const rf_policy *rf_explore_policy(rf_tree *tree);
// A choice of the scenario's, from 0 to `count` - 1, during such a run.
uint32_t rf_explore_draw(uint32_t count);

bool rf_is_exploring(void);
// During such a run: `holder` has this address, which may be on another thread's stack.
void rf_explore_note_pointer(const struct rf_thread *holder, const void *address);

// Moves the path on to the next untried choice, and gives that; or NULL if there is none.
const rf_choice *rf_tree_advance(rf_tree *tree);

#endif
