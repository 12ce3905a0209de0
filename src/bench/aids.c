// What each part of the fuzzer is worth: the search is repeated with that part switched off.
#include <math.h>

#include "base/memory.h"
#include "base/util.h"
#include "bench/hunt.h"

// Below this many runs with no guidance at all, a bug is found before guidance can matter.
static const double slow_runs = 50;

static const struct {
  const char *key, *label;
  rf_job_kind kind;
  bool plain_mutator;
} variants[] = {{"seeds", "seeds alone, with no feedback", RF_JOB_SEEDS, false},
                {"shipped", "as shipped", RF_JOB_FUZZ, false},
                {"no-mutator", "with libFuzzer's own mutator", RF_JOB_FUZZ, true}};

typedef struct {
  const char *name;
  double bugs;
  double log_sums[RF_COUNT(variants)];
} group;

// A miss counts as the whole budget.
static double median_runs(const rf_bench *bench, const rf_target *bug, size_t variant) {
  rf_options options = rf_bench_options(bench, RF_ADDRESS);
  options.workers.plain_mutator = variants[variant].plain_mutator;
  options.workers.no_feedback = variants[variant].kind == RF_JOB_SEEDS;
  options.budget.runs = rf_bench_scaled(bench, RF_HUNT_RUNS);
  rf_hunt hunt = rf_hunt_for(bench, bug, bug->rule, variants[variant].kind, options);
  return fmin(hunt.runs, (double)options.budget.runs);
}

static void add_bug(group *into, const double *medians) {
  into->bugs++;
  for (size_t i = 0; i < RF_COUNT(variants); i++) into->log_sums[i] += log(medians[i]);
}

static void report(rf_bench *bench, const group *bugs) {
  for (size_t i = 0; i < RF_COUNT(variants) && bugs->bugs > 0; i++) {
    RF_SCOPED char *key = rf_format("aids-%s-%s", bugs->name, variants[i].key);
    RF_SCOPED char *label =
        rf_format("%s %.0f bugs, %s", bugs->name, bugs->bugs, variants[i].label);
    rf_bench_report(bench,
                    (rf_figure){key, label, exp(bugs->log_sums[i] / bugs->bugs), .unit = "runs"});
  }
}

static void run(rf_bench *bench) {
  group all = {.name = "all"};
  group slowest = {.name = "slowest"};
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if ((*each)->planted_in[0] == '\0') continue;
    double medians[RF_COUNT(variants)];
    for (size_t i = 0; i < RF_COUNT(variants); i++) medians[i] = median_runs(bench, *each, i);
    if (rf_interrupted()) return;
    add_bug(&all, medians);
    if (medians[0] >= slow_runs) add_bug(&slowest, medians);
  }
  if (all.bugs == 0) rf_bench_skip(bench, "no planted bug is built");
  report(bench, &all);
  report(bench, &slowest);
}

const rf_section rf_aids_section = {"aids", "runs to a planted bug (geometric mean of the medians)",
                                    run};
