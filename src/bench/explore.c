// `riffle explore merge`, and the same on each bug planted in it.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "supervisor/process/explored.h"

enum { PREEMPTIONS = 2, GOAL_S = 300 };

static rf_options options_for(const rf_bench *bench, const rf_target *target) {
  rf_options options = rf_bench_options(bench, RF_ADDRESS);
  options.budget.time_s = 2 * GOAL_S * bench->scale;
  options.workers.jobs = 2;
  options.workers.bounds.preemptions = bench->scale < 1 ? 0 : PREEMPTIONS;
  rf_bounds_add_all(&options.workers.bounds, target->explore);
  return options;
}

static void report_bug(rf_bench *bench, const char *name) {
  const rf_target *bug = rf_target_find(name);
  if (bug == NULL) {
    rf_bench_skip(bench, "%s is not built", name);
    return;
  }
  rf_options options = options_for(bench, bug);
  rf_rule_list_add(&options.filter.only, bug->rule);
  const rf_outcome *outcome = rf_bench_search(bug, RF_JOB_EXPLORE, &options);
  RF_SCOPED char *key = rf_format("explore-%s", name);
  RF_SCOPED char *label = rf_format("to find %s", name);
  double seconds = outcome->finding_count > 0 ? outcome->findings[0].first_s : INFINITY;
  rf_bench_report(bench, (rf_figure){key, label, seconds, "s", .at_most = GOAL_S});
}

static void run(rf_bench *bench) {
  // The bugs from the report on Arrow's merge. Some others need larger scenarios.
  static const char *const bugs[] = {"merge-lost-error",          "merge-lost-outer-error",
                                     "merge-late-error-callback", "merge-callback-order",
                                     "merge-end-overtakes-end",   "merge-blocked-last-callback"};
  const rf_target *merge = rf_target_find("merge");
  if (merge == NULL) {
    rf_bench_skip(bench, "merge is not built");
    return;
  }
  rf_options options = options_for(bench, merge);
  const rf_outcome *outcome = rf_bench_search(merge, RF_JOB_EXPLORE, &options);
  rf_bench_report(bench,
                  (rf_figure){"explore-runs", "schedules", (double)outcome->runs, .unit = "runs"});
  double seconds = rf_is_exhausted(outcome, &options.workers.bounds) ? outcome->seconds : INFINITY;
  rf_bench_report(bench,
                  (rf_figure){"explore", "to exhaust them", seconds, "s", .at_most = GOAL_S});
  for (size_t i = 0; i < sizeof bugs / sizeof *bugs && !rf_interrupted(); i++)
    report_bug(bench, bugs[i]);
}

const rf_section rf_explore_section = {"explore", "`riffle explore merge --jobs 2`, under ASan",
                                       run};
