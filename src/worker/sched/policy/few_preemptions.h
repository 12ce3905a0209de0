// The policy that searches only schedules that are easy to read, for shrinking.
#ifndef RIFFLE_WORKER_SCHED_POLICY_FEW_PREEMPTIONS_H
#define RIFFLE_WORKER_SCHED_POLICY_FEW_PREEMPTIONS_H

#include "protocol/job.h"
#include "worker/sched/sched.h"

// Each thread runs until it blocks, except at a few random steps.
const rf_policy *rf_few_preemptions_policy(const rf_preemption_budget *budget, uint64_t seed);

#endif
