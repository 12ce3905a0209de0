// What libFuzzer costs, what a second worker gains, and whether memory grows.
#include <math.h>

#include "base/memory.h"
#include "bench/bench.h"

enum { ROUNDS = 3 };

static double rate(const rf_target *target, rf_job_kind kind, rf_options options) {
  const rf_outcome *outcome = rf_bench_search(target, kind, &options);
  return rf_outcome_exit(outcome) == RF_EXIT_CLEAN ? (double)outcome->runs / outcome->seconds : NAN;
}

static void report_rates(rf_bench *bench, const rf_target *merge) {
  rf_options one = rf_bench_options(bench, RF_ADDRESS);
  one.budget.time_s = 5 * bench->scale;
  rf_options two = one;
  two.workers.jobs = 2;
  double seeds = 0;
  double fuzz = 0;
  double both = 0;
  for (int round = 0; round < ROUNDS; round++) {
    seeds += rate(merge, RF_JOB_SEEDS, one);
    fuzz += rate(merge, RF_JOB_FUZZ, one);
    both += rate(merge, RF_JOB_FUZZ, two);
  }
  if (isnan(seeds + fuzz + both)) rf_bench_fail(bench, "merge did not run clean");
  rf_bench_report(bench, (rf_figure){"fuzz-rate", "runs under ASan", fuzz / (double)ROUNDS,
                                     .unit = "a second"});
  rf_bench_report(bench, (rf_figure){"libfuzzer", "with libFuzzer, against running seeds directly",
                                     fuzz / seeds, "times", .at_least = 0.5});
  rf_bench_report(bench, (rf_figure){"jobs", "--jobs 2, against --jobs 1", both / fuzz, "times",
                                     .at_least = 1.8});
}

static double peak_kb(const rf_bench *bench, const rf_target *target, rf_sanitizer sanitizer,
                      uint64_t runs) {
  rf_options options = rf_bench_options(bench, sanitizer);
  options.budget.runs = rf_bench_scaled(bench, runs);
  // Without libFuzzer, whose corpus and its tables are what grows.
  const rf_outcome *outcome = rf_bench_search(target, RF_JOB_SEEDS, &options);
  return rf_outcome_exit(outcome) == RF_EXIT_CLEAN ? (double)outcome->peak_kb : NAN;
}

static void report_memory(rf_bench *bench, const rf_target *merge, rf_sanitizer sanitizer) {
  // TSan sets 4 MB aside, once, when its clocks first run out after some 30,000 runs.
  enum { RUNS = 60000 };
  RF_SCOPED char *key = rf_format("memory-%s", rf_sanitizer_name(sanitizer));
  RF_SCOPED char *label =
      rf_format("peak memory after ten times the runs (%s)", rf_sanitizer_name(sanitizer));
  double before_kb = peak_kb(bench, merge, sanitizer, RUNS);
  double after_kb = peak_kb(bench, merge, sanitizer, 10ULL * RUNS);
  rf_bench_report(bench, (rf_figure){key, label, after_kb / before_kb, "times", .at_most = 1.1});
}

static void run(rf_bench *bench) {
  const rf_target *merge = rf_target_find("merge");
  if (merge == NULL) {
    rf_bench_skip(bench, "merge is not built");
    return;
  }
  report_rates(bench, merge);
  for (rf_sanitizer each = 0; each < RF_SANITIZER_COUNT; each++) report_memory(bench, merge, each);
}

const rf_section rf_fuzzing_section = {"fuzzing", "the rate and memory of `riffle fuzz merge`",
                                       run};
