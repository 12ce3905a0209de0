// What a scheduling step costs. programs/steps.c does the timing.
#include <inttypes.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "protocol/strategies.h"

static json_t *ask(rf_bench *bench, const char *name, uint64_t runs) {
  RF_SCOPED char *path = rf_bench_path(name);
  RF_SCOPED char *count = rf_format("%" PRIu64, rf_bench_scaled(bench, runs));
  json_t *answer = rf_bench_ask((char *[]){path, count, NULL});
  if (answer == NULL) rf_bench_fail(bench, "%s did not run", path);
  return answer;
}

static void report_strategies(rf_bench *bench, const json_t *plain) {
  for (size_t i = 0; i < RF_STRATEGY_COUNT; i++) {
    RF_SCOPED char *key = rf_format("step-%s", rf_strategy_names[i]);
    RF_SCOPED char *label = rf_format("a step under %s alone", rf_strategy_names[i]);
    double step_ns = rf_json_number(json_object_get(plain, rf_strategy_names[i]), "step_ns");
    rf_bench_report(bench, (rf_figure){key, label, step_ns / rf_json_number(plain, "switch_ns"),
                                       .unit = "switches"});
  }
}

static void report_plain(rf_bench *bench, const json_t *plain) {
  const json_t *mix = json_object_get(plain, "mix");
  double switch_ns = rf_json_number(plain, "switch_ns");
  double step_ns = rf_json_number(mix, "step_ns");
  rf_bench_report(bench, (rf_figure){"switch", "a bare fiber switch", switch_ns, .unit = "ns"});
  rf_bench_report(bench, (rf_figure){"schedules", "schedules", 1e9 / rf_json_number(mix, "run_ns"),
                                     .unit = "a second"});
  rf_bench_report(bench, (rf_figure){"step", "a step, creation and join included",
                                     step_ns / switch_ns, "switches", .at_most = 4});
  report_strategies(bench, plain);
  rf_bench_report(
      bench, (rf_figure){"step-scaling", "a step with 30 threads, against 3",
                         rf_json_number(mix, "many_step_ns") / step_ns, "times", .at_most = 2});
}

static void run(rf_bench *bench) {
  json_auto_t *plain = ask(bench, "steps", 8000);
  if (plain != NULL) report_plain(bench, plain);
  json_auto_t *tsan = ask(bench, "steps-thread", 4000);
  if (tsan == NULL) return;
  double run_ns = rf_json_number(json_object_get(tsan, "mix"), "run_ns");
  rf_bench_report(
      bench, (rf_figure){"tsan", "runs a second under TSan, against real threads under TSan",
                         rf_json_number(tsan, "real_run_ns") / run_ns, "times", .at_least = 50});
}

const rf_section rf_steps_section = {"steps", "three threads of ten lock, increment, unlock rounds",
                                     run};
