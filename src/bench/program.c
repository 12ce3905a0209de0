// How fast `riffle run` goes, beside the forks that it cannot do without.
#include "supervisor/program/program.h"

#include <inttypes.h>

#include "base/memory.h"
#include "bench/bench.h"

// The two take turns, so that a busy spell on the machine slows both.
enum { TURNS = 7, RUNS = 500 };

typedef struct {
  double schedules[TURNS], forks[TURNS], against_free[TURNS], against_pinned[TURNS];
} rates;

static bool take_turn(char *path, const rf_options *options, rates *taken, size_t turn) {
  const rf_outcome *outcome = rf_bench_search(options->target, RF_JOB_SEEDS, options);
  RF_SCOPED char *runs = rf_format("%" PRIu64, options->budget.runs);
  json_auto_t *forks = rf_bench_ask((char *[]){path, runs, NULL});
  taken->schedules[turn] = (double)outcome->runs / outcome->seconds;
  taken->forks[turn] = rf_json_number(forks, "free");
  taken->against_free[turn] = taken->schedules[turn] / taken->forks[turn];
  taken->against_pinned[turn] = taken->schedules[turn] / rf_json_number(forks, "pinned");
  return forks != NULL && rf_outcome_exit(outcome) == RF_EXIT_CLEAN;
}

static void report(rf_bench *bench, rates *taken) {
  rf_bench_report(bench, (rf_figure){"schedules", "schedules", rf_median(taken->schedules, TURNS),
                                     "a second", .at_least = 1000});
  rf_bench_report(bench, (rf_figure){"forks", "bare forks", rf_median(taken->forks, TURNS),
                                     .unit = "a second"});
  rf_bench_report(bench,
                  (rf_figure){"against-forks", "schedules, against bare forks",
                              rf_median(taken->against_free, TURNS), "times", .at_least = 0.25});
  rf_bench_report(
      bench, (rf_figure){"against-pinned-forks", "schedules, against bare forks kept on one core",
                         rf_median(taken->against_pinned, TURNS), .unit = "times"});
}

static void measure(rf_bench *bench, char *path, rf_options options) {
  rates taken;
  options.budget.runs = rf_bench_scaled(bench, RUNS);
  for (size_t turn = 0; turn < TURNS; turn++, options.budget.seed++) {
    if (take_turn(path, &options, &taken, turn)) continue;
    rf_bench_fail(bench, "%s did not run cleanly", path);
    return;
  }
  report(bench, &taken);
}

static void run(rf_bench *bench) {
  RF_SCOPED char *path = rf_bench_path("counter");
  char *words[] = {path, NULL};
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  if (rf_choose_program_without_input(words, false, &options.target) == RF_EXIT_CLEAN) {
    measure(bench, path, options);
  } else {
    rf_bench_fail(bench, "%s cannot be run", path);
  }
}

const rf_section rf_program_section = {"program", "`riffle run` on a three-thread counter", run};
