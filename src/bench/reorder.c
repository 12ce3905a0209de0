// A bug that uniform random choice all but never finds. See programs/reorder.c.
#include "base/memory.h"
#include "bench/hunt.h"
#include "protocol/strategies.h"
#include "supervisor/program/program.h"

enum { MAX_SCHEDULES = 1000 };

static double median_schedules(const rf_bench *bench, rf_options options, uint8_t strategy) {
  options.workers.strategy = strategy;
  options.budget.runs = rf_bench_scaled(bench, MAX_SCHEDULES);
  return rf_hunt_for(bench, options.target, "crash", RF_JOB_SEEDS, options).runs;
}

static void run(rf_bench *bench) {
  RF_SCOPED char *path = rf_bench_path("reorder");
  char *words[] = {path, NULL};
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  if (rf_choose_program(words, false, &options.target) != RF_EXIT_CLEAN) {
    rf_bench_fail(bench, "%s did not run", path);
  } else {
    rf_bench_report(bench, (rf_figure){"reorder", "median to the finding",
                                       median_schedules(bench, options, RF_ANY_STRATEGY),
                                       "schedules", .at_most = 30});
  }
  for (uint8_t i = 0; i < RF_STRATEGY_COUNT && options.target != NULL; i++) {
    RF_SCOPED char *key = rf_format("reorder-%s", rf_strategy_names[i]);
    RF_SCOPED char *label = rf_format("under %s alone, within 1,000", rf_strategy_names[i]);
    rf_bench_report(
        bench, (rf_figure){key, label, median_schedules(bench, options, i), .unit = "schedules"});
  }
}

const rf_section rf_reorder_section = {
    "reorder", "one checker among 10 like writers, under `riffle run`", run};
