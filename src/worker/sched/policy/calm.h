// The policy that searches only schedules that are easy to read, for shrinking.
#ifndef RIFFLE_WORKER_SCHED_POLICY_CALM_H
#define RIFFLE_WORKER_SCHED_POLICY_CALM_H

#include "protocol/job.h"
#include "worker/sched/sched.h"

// Each thread runs until it blocks, except at a few random steps.
const rf_policy *rf_calm_policy(const rf_calm_plan *plan, uint64_t seed);

#endif
