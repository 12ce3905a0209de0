// How soon, and how often, the bugs in Arrow's merged generator show.
#include "bench/hunt.h"

static double losses_a_second(const rf_bench *bench, const rf_target *arrow, rf_job_kind kind,
                              double time_s) {
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  options.budget.time_s = time_s * bench->scale;
  options.budget.keep_going = options.workers.no_jitter = true;
  rf_rule_list_add(&options.filter.only, "error-lost");
  const rf_outcome *outcome = rf_bench_search(arrow, kind, &options);
  // None counts as one on real threads, which can only understate the ratio.
  uint64_t hits = outcome->finding_count > 0 ? outcome->findings[0].hits : kind == RF_JOB_STRESS;
  return (double)hits / outcome->seconds;
}

// A median of 20 seeds varies by a third, which is too much to hold against a goal.
static double median_runs(const rf_bench *bench, const rf_target *arrow, const char *rule) {
  rf_bench wider = *bench;
  wider.seeds *= 10;
  return rf_hunt_for(&wider, arrow, rule, RF_JOB_FUZZ, rf_bench_options(bench, RF_NO_SANITIZER))
      .runs;
}

static void run(rf_bench *bench) {
  const rf_target *arrow = rf_target_find("arrow-merge");
  if (arrow == NULL) {
    rf_bench_skip(bench, "arrow-merge is not built: see ci/setup --arrow");
    return;
  }
  rf_bench_report(bench,
                  (rf_figure){"arrow-lost", "median to the lost error",
                              median_runs(bench, arrow, "error-lost"), "runs", .at_most = 50});
  rf_bench_report(
      bench, (rf_figure){"arrow-overtakes", "median to an overtaking terminal",
                         median_runs(bench, arrow, "terminal-overtakes"), "runs", .at_most = 50});
  rf_bench_report(
      bench, (rf_figure){"arrow-overtakes-error", "median to one that overtakes the error",
                         median_runs(bench, arrow, "terminal-overtakes/error"), .unit = "runs"});
  // Seeds, not libFuzzer, so that both sides draw their scenarios alike.
  double scheduled = losses_a_second(bench, arrow, RF_JOB_SEEDS, 5);
  double free_running = losses_a_second(bench, arrow, RF_JOB_STRESS, 30);
  rf_bench_report(bench, (rf_figure){"arrow-losses", "lost errors under the scheduler", scheduled,
                                     .unit = "a second"});
  rf_bench_report(bench, (rf_figure){"arrow-ratio", "against real threads with no jitter",
                                     scheduled / free_running, "times", .at_least = 100});
}

const rf_section rf_arrow_section = {"arrow", "the races in Apache Arrow's merged generator", run};
