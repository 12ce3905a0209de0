// What feedback is worth on the deep bugs of fuzz/deep/.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/util.h"
#include "bench/hunt.h"
#include "fuzz/deep/list.h"

#define ROW(name, rule) {#name, rule},
static const struct {
  const char *name, *rule;
} bugs[] = {RF_DEEP_BUGS(ROW)};

// A miss counts as the whole budget, which can only flatter the slower search.
static double measure(rf_bench *bench, const rf_target *deep, size_t bug, bool has_feedback) {
  enum { MOST_RUNS = 2000 };
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  options.workers.no_feedback = !has_feedback;
  options.budget.runs = rf_bench_scaled(bench, MOST_RUNS);
  rf_job_kind kind = has_feedback ? RF_JOB_FUZZ : RF_JOB_SEEDS;
  double runs = fmin(rf_hunt_for(bench, deep, bugs[bug].rule, kind, options).runs,
                     (double)options.budget.runs);
  RF_SCOPED char *key = rf_format("deep-%s-%s", bugs[bug].name, has_feedback ? "fuzz" : "seeds");
  RF_SCOPED char *label =
      rf_format("%s, %s", bugs[bug].name, has_feedback ? "riffle fuzz" : "seeds alone");
  rf_bench_report(bench, (rf_figure){key, label, runs, .unit = "runs"});
  return runs;
}

static void run(rf_bench *bench) {
  RF_SCOPED char *path = rf_bench_path("deep");
  const rf_target *deep = rf_target_find(path);
  if (deep == NULL) {
    rf_bench_skip(bench, "the deep bugs are not built");
    return;
  }
  double log_sum = 0;
  for (size_t i = 0; i < RF_COUNT(bugs) && !rf_interrupted(); i++) {
    setenv(RF_DEEP_VARIABLE, bugs[i].name, 1);
    double with_feedback = measure(bench, deep, i, true);
    log_sum += log(with_feedback / measure(bench, deep, i, false));
  }
  unsetenv(RF_DEEP_VARIABLE);
  if (rf_interrupted()) return;
  const size_t count = RF_COUNT(bugs);
  rf_bench_report(bench, (rf_figure){"deep", "riffle fuzz against seeds alone, geometric mean",
                                     exp(log_sum / (double)count), "times", .at_most = 0.2});
}

const rf_section rf_deep_section = {"deep", "median runs to each deep bug", run};
