// Making a failing case smaller: scenario and schedule together, always breaking the same rule.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SHRINK_H
#define RIFFLE_SUPERVISOR_SEARCH_SHRINK_H

#include "protocol/job.h"
#include "supervisor/evidence.h"

// How the shrinker runs the subject. On true, the caller frees `*witness`.
typedef struct rf_oracle rf_oracle;
struct rf_oracle {
  // One run, which follows the decisions that fit.
  bool (*run)(rf_oracle *oracle, const rf_case *candidate, rf_witness *witness);
  // Up to `runs` schedules of the candidate's scenario: within `few`, or any if that is NULL.
  bool (*search)(rf_oracle *oracle, const rf_case *candidate, const rf_preemption_budget *few,
                 uint32_t runs, rf_witness *witness);
  // The draw that the last run made just before this one, zero or not; or NULL.
  const char *(*draw_before)(const rf_oracle *oracle, const char *name);
  // The share of the budget that is gone, from 0. Shrinking ends at 1.
  double (*spent)(const rf_oracle *oracle);
};

// Replaces `*best` with the smallest witness that it finds, and says whether that is a new one. It
// makes no random choice of its own.
bool rf_shrink(rf_oracle *oracle, rf_witness *best);

// Its preemptions, early timers and spurious wakeups.
uint32_t rf_count_unfair(const rf_case *counted);

#endif
