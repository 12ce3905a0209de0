// The policy that replays recorded decisions.
#ifndef RIFFLE_WORKER_SCHED_POLICY_SCRIPT_H
#define RIFFLE_WORKER_SCHED_POLICY_SCRIPT_H

#include "worker/sched/sched.h"

// Follows the decisions that fit and passes over the rest. With no decision to follow, a thread
// runs until it blocks, and then the next one round takes over. The first misfit goes in the log's
// `diverged_at`. `decisions` must outlast the run.
//
// A `loose` script was recorded on other code, which may block in new places and have new threads.
// Where it has no decision, it picks whichever thread brings the run back to the script soonest.
const rf_policy *rf_script_policy(const rf_decision *decisions, uint32_t count, bool loose);

#endif
