// What weak memory costs code that is built with preemption.
#include "base/memory.h"
#include "bench/bench.h"

enum { ROUNDS = 7, RUNS = 50000 };

static const rf_outcome *search(rf_bench *bench, const rf_target *target, bool is_sequential,
                                uint64_t runs) {
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  options.workers.terms.is_sequential = is_sequential;
  options.budget.runs = rf_bench_scaled(bench, runs);
  const rf_outcome *outcome = rf_bench_search(target, RF_JOB_SEEDS, &options);
  if (rf_outcome_exit(outcome) != RF_EXIT_CLEAN) {
    rf_bench_fail(bench, "%s did not run clean", target->name);
  }
  return outcome;
}

static double cost_against_sequential(rf_bench *bench, const rf_target *target) {
  double ratios[ROUNDS];
  for (size_t i = 0; i < ROUNDS; i++) {
    ratios[i] = search(bench, target, false, RUNS)->seconds;
    ratios[i] /= search(bench, target, true, RUNS)->seconds;
  }
  return rf_median(ratios, ROUNDS);
}

static void run(rf_bench *bench) {
  RF_SCOPED char *folder = rf_bench_path("preempted-rounds");
  const rf_target *locks = rf_target_find(folder);
  const rf_target *atomics = rf_target_find("future-atomics");
  if (locks == NULL || atomics == NULL) {
    rf_bench_fail(bench, "its targets are not built");
    return;
  }
  rf_bench_report(bench,
                  (rf_figure){"no-atomics", "a run with no atomics, against --memory sc",
                              cost_against_sequential(bench, locks), "times", .at_most = 1.05});
  rf_bench_report(bench, (rf_figure){"atomics", "a run of future-atomics, against --memory sc",
                                     cost_against_sequential(bench, atomics), .unit = "times"});
  double before_kb = (double)search(bench, atomics, false, RUNS)->peak_kb;
  double after_kb = (double)search(bench, atomics, false, 10ULL * RUNS)->peak_kb;
  rf_bench_report(bench, (rf_figure){"growth", "its peak memory after ten times the runs",
                                     after_kb / before_kb, "times", .at_most = 1.1});
}

const rf_section rf_memory_section = {"memory", "the cost of weak memory", run};
