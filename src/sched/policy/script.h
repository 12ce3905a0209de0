// The policy that replays recorded decisions.
#ifndef RIFFLE_SCHED_POLICY_SCRIPT_H
#define RIFFLE_SCHED_POLICY_SCRIPT_H

#include "sched/sched.h"

// Follows the decisions that fit and passes over the rest. With no decision to follow, a thread
// runs until it blocks, and then the next one round takes over. The first misfit goes in the log's
// `diverged_at`. `decisions` must outlast the run.
const rf_policy *rf_script_policy(const rf_decision *decisions, uint32_t count);

#endif
