// What it costs `riffle run` to keep each run's files apart and to inject faults.
#include <stdio.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "supervisor/files.h"
#include "supervisor/program/program.h"

// The ways of running take turns, so that a busy spell on the machine slows them all.
enum { TURNS = 7, RUNS = 100, INPUT_LINES = 20000 };

static bool write_input(const char *path) {
  FILE *file = fopen(path, "we");
  if (file == NULL) return false;
  for (int line = 1; line <= INPUT_LINES; line++) fprintf(file, "%d\n", line);
  return fclose(file) == 0;
}

// Runs a second, or 0.
static double rate_of(char *const *words, bool real_files, rf_options options) {
  if (rf_choose_program_without_input(words, real_files, &options.target) != RF_EXIT_CLEAN)
    return 0;
  const rf_outcome *outcome = rf_bench_search(options.target, RF_JOB_SEEDS, &options);
  return rf_outcome_exit(outcome) == RF_EXIT_CLEAN ? (double)outcome->runs / outcome->seconds : 0;
}

// Most faults end a run early, so a third way judges runs that all go their full length.
static void measure(rf_bench *bench, char *const *words) {
  rf_options plain = rf_bench_options(bench, RF_NO_SANITIZER);
  plain.budget.runs = rf_bench_scaled(bench, RUNS);
  double rates[TURNS];
  double faulted[TURNS];
  double compared[TURNS];
  for (size_t turn = 0; turn < TURNS; turn++, plain.budget.seed++) {
    rf_options with_faults = plain;
    rf_options with_comparison = plain;
    rf_terms_set(&with_faults.workers.terms, "faults", "all");
    with_comparison.workers.terms.same_output = true;
    rates[turn] = rate_of(words, true, plain);
    faulted[turn] = rate_of(words, false, with_faults) / rates[turn];
    compared[turn] = rate_of(words, false, with_comparison) / rates[turn];
    if (rates[turn] == 0 || faulted[turn] == 0 || compared[turn] == 0) {
      rf_bench_fail(bench, "xz did not run cleanly");
      return;
    }
  }
  rf_bench_report(bench, (rf_figure){"schedules", "schedules with --real-files",
                                     rf_median(rates, TURNS), .unit = "a second"});
  rf_bench_report(bench, (rf_figure){"faults", "with --faults all, against that",
                                     rf_median(faulted, TURNS), "times", .at_least = 0.8});
  rf_bench_report(bench, (rf_figure){"same-output", "with --same-output, against that",
                                     rf_median(compared, TURNS), "times", .at_least = 0.8});
}

static void run(rf_bench *bench) {
  RF_SCOPED char *xz = rf_find_program("xz");
  RF_SCOPED char *input = rf_format("%s/numbers", bench->scratch);
  if (xz == NULL) {
    rf_bench_skip(bench, "xz is not in PATH");
  } else if (!write_input(input)) {
    rf_bench_fail(bench, "cannot write %s", input);
  } else {
    measure(bench, (char *[]){xz, "-T2", "-0", "--block-size=32k", "-kf", input, NULL});
  }
}

const rf_section rf_xz_section = {"xz", "`riffle run` on xz, which writes a file", run};
