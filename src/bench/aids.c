// What each part of the fuzzer is worth: the search is repeated with that part switched off.
#include <math.h>

#include "bench/hunt.h"
#include "case/memory.h"

// The geometric mean, over the planted bugs, of the median runs. A miss counts as the whole budget.
static double mean_runs(const rf_bench *bench, rf_job_kind kind, uint8_t without) {
  double sum = 0;
  double count = 0;
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if ((*each)->planted_in[0] == '\0') continue;
    rf_options options = rf_bench_options(bench, RF_ADDRESS);
    options.without = without;
    options.runs = rf_bench_scaled(bench, RF_HUNT_RUNS);
    sum += log(
        fmin(rf_hunt_for(bench, *each, (*each)->rule, kind, options).runs, (double)options.runs));
    count++;
  }
  return exp(sum / count);
}

static void run(rf_bench *bench) {
  static const struct {
    const char *key, *label;
    rf_job_kind kind;
    uint8_t without;
  } variants[] = {
      {"aids-all", "as shipped", RF_JOB_FUZZ, 0},
      {"aids-no-feedback", "without feedback on interleavings", RF_JOB_FUZZ, RF_AID_FEEDBACK},
      {"aids-no-mutator", "with libFuzzer's own mutator", RF_JOB_FUZZ, RF_AID_MUTATOR},
      {"aids-no-libfuzzer", "with no libFuzzer: seeds alone", RF_JOB_SEEDS, 0}};
  for (size_t i = 0; i < sizeof variants / sizeof *variants && !rf_interrupted(); i++) {
    double runs = mean_runs(bench, variants[i].kind, variants[i].without);
    rf_bench_report(bench, (rf_figure){variants[i].key, variants[i].label, runs, .unit = "runs"});
  }
}

const rf_section rf_aids_section = {"aids", "runs to a planted bug (geometric mean of the medians)",
                                    run};
