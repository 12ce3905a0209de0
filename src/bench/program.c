// How fast `riffle run` goes, beside the forks that it cannot do without.
#include "program/program.h"

#include <inttypes.h>

#include "bench/bench.h"
#include "case/memory.h"

// The two take turns, so that a busy spell on the machine slows both.
enum { TURNS = 7, RUNS = 500 };

static double forks_per_s(char *path, uint64_t forks) {
  char *words[] = {path, rf_format("%" PRIu64, forks), NULL};
  json_t *answer = rf_bench_ask(words);
  double rate = rf_json_number(answer, "forks_per_s");
  json_decref(answer);
  free(words[1]);
  return rate;
}

static void measure(rf_bench *bench, char *path, rf_options options) {
  double schedules[TURNS];
  double forks[TURNS];
  double ratios[TURNS];
  options.runs = rf_bench_scaled(bench, RUNS);
  for (size_t i = 0; i < TURNS; i++, options.seed++) {
    const rf_result *result = rf_bench_search(options.target, RF_JOB_SEEDS, &options);
    forks[i] = forks_per_s(path, 2 * options.runs);
    if (rf_result_exit(result) != RF_EXIT_CLEAN || !(forks[i] > 0)) {
      rf_bench_fail(bench, "%s did not run cleanly", path);
      return;
    }
    schedules[i] = (double)result->runs / result->seconds;
    ratios[i] = schedules[i] / forks[i];
  }
  rf_bench_report(bench, (rf_figure){"schedules", "schedules", rf_median(schedules, TURNS),
                                     "a second", .at_least = 1000});
  rf_bench_report(bench,
                  (rf_figure){"forks", "bare forks", rf_median(forks, TURNS), .unit = "a second"});
  rf_bench_report(bench, (rf_figure){"against-forks", "schedules, against bare forks",
                                     rf_median(ratios, TURNS), "times", .at_least = 0.25});
}

static void run(rf_bench *bench) {
  char *words[] = {rf_bench_path("counter"), NULL};
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  if (rf_choose_program_without_input(words, &options) == RF_EXIT_CLEAN) {
    measure(bench, words[0], options);
  } else {
    rf_bench_fail(bench, "%s cannot be run", words[0]);
  }
  free(words[0]);
}

const rf_section rf_program_section = {"program", "`riffle run` on a three-thread counter", run};
