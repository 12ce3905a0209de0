// Many quick runs in search of one failure, within a budget. The budget is a count of work, so the
// outcome is the same on any machine that does not meet the time limit first.
#ifndef RIFFLE_SUPERVISOR_SEARCH_FINDER_H
#define RIFFLE_SUPERVISOR_SEARCH_FINDER_H

#include "supervisor/executor.h"
#include "supervisor/search/shrink.h"

typedef struct {
  rf_oracle oracle;
  rf_executor *executor;
  rf_filter filter;         // it wants all if the user's applies
  char rule[RF_RULE_SIZE];  // in just this form; or empty for any that the filter wants
  rf_place place;           // empty for any
  uint64_t runs, steps, work;
  uint64_t work_limit;
  double deadline_s;
  uint32_t most_deaths;  // of the subject in one search, from findings that were passed over
  uint32_t tries;        // of a scenario that has no schedule
  uint64_t *tried;       // hashes of those, since each try is slow
  size_t tried_count;
  const rf_witness *best;  // that is being shrunk
  rf_evidence last;
  bool had_shortcuts;  // the executor gets them back: a candidate's needs are not the subject's
} rf_finder;

// `effort` scales the budget: at 1 it is a second or two of one core.
void rf_finder_open(rf_finder *finder, rf_executor *executor, double effort, double time_s);
void rf_finder_close(rf_finder *finder);
// The budget becomes this much more than has been spent.
void rf_finder_allow(rf_finder *finder, double effort);
// From now on it passes over every finding but this case's.
void rf_finder_seek(rf_finder *finder, const rf_case *found);

// Up to `runs` schedules of the case's scenario, by turns with few preemptions and with any. On
// true, the caller frees `*witness`.
bool rf_finder_schedules(rf_finder *finder, const rf_case *scenario, uint64_t runs,
                         rf_witness *witness);
// The same until the budget is spent. After the first schedules, most go to simpler forms of the
// scenario, in which a narrow window is far easier to hit.
bool rf_finder_scenario(rf_finder *finder, const rf_case *scenario, rf_witness *witness);

// Shrinks `*witness`, and says whether it is now smaller. `time_s` is negative for the default.
bool rf_shrink_witness(rf_executor *executor, double time_s, rf_witness *witness);

#endif
