// Searching subjects for findings, which are saved and shown as they come.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SEARCH_H
#define RIFFLE_SUPERVISOR_SEARCH_SEARCH_H

#include "supervisor/executor.h"
#include "supervisor/search/output.h"

// Shares the budget, which must limit time or runs, among the builds. The caller frees `*outcome`.
void rf_search(const rf_builds *builds, const rf_budget *budget, const rf_output *output,
               rf_outcome *outcome);

// Asked about each new finding before any work is spent on it. If it says no, it has left the
// outcome unjudged.
typedef struct {
  bool (*admits)(void *context, rf_executor *executor, const rf_witness *witness);
  void *context;
} rf_gate;

// One of several turns, which adds to `*outcome`. Gives whether the search has its answer.
bool rf_search_turn(rf_executor *executor, const rf_budget *budget, const rf_output *output,
                    const rf_gate *gate, rf_outcome *outcome);
// After the last turn: leaves it unjudged if nothing was tested.
void rf_search_end(rf_outcome *outcome);

// A whole command: shares the time among the subjects, keeps the journal, and ends with a table.
rf_exit rf_search_all(const char *command, const rf_builds *subjects, size_t count,
                      rf_budget budget, rf_output output);

#endif
