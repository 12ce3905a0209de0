// Many quick runs in search of one failure, within a budget. The budget is a count of work, so the
// outcome is the same on any machine that does not meet the time limit first.
#ifndef RIFFLE_SUPERVISOR_SEARCH_PROBE_H
#define RIFFLE_SUPERVISOR_SEARCH_PROBE_H

#include "supervisor/process/runner.h"
#include "supervisor/search/shrink.h"

typedef struct {
  rf_oracle oracle;
  rf_runner runner;
  char rule[RF_RULE_SIZE];  // in just this form; or empty for any that the job's filter wants
  rf_place place;           // empty for any
  uint64_t work;            // in steps, and what other costs are worth in steps
  uint64_t work_limit;
  uint32_t most_deaths;  // of workers in one search, from findings that were passed over
} rf_probe;

// `effort` scales the budget: at 1 it is a second or two of one core.
void rf_probe_open(rf_probe *probe, const rf_launch *launch, rf_backend_kind backend, double effort,
                   double time_s);
void rf_probe_close(rf_probe *probe);
// The budget becomes this much more than has been spent.
void rf_probe_allow(rf_probe *probe, double effort);
// From now on it passes over every finding but this case's.
void rf_probe_seek(rf_probe *probe, const rf_case *found);

// Up to `runs` schedules of the case's scenario, calm ones and others by turns. On true, the
// caller frees `witness->found`.
bool rf_probe_schedules(rf_probe *probe, const rf_case *scenario, uint64_t runs,
                        rf_witness *witness);
// The same until the budget is spent. After the first schedules, most go to simpler forms of the
// scenario, in which a narrow window is far easier to hit.
bool rf_probe_scenario(rf_probe *probe, const rf_case *scenario, rf_witness *witness);
uint64_t rf_probe_runs(const rf_probe *probe);

// Shrinks `*witness`, and says whether it is now smaller. `time_s` is negative for the default.
bool rf_shrink_witness(const rf_launch *launch, rf_backend_kind backend, double time_s,
                       rf_witness *witness);

#endif
