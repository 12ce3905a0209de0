// What `riffle fuzz` makes of a small test, and what a step of it costs. programs/steps.c times
// that.
#include <inttypes.h>
#include <math.h>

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
  rf_bench_report(bench, (rf_figure){"step", "a step, creation and join included",
                                     step_ns / switch_ns, "switches", .at_most = 4});
  report_strategies(bench, plain);
  rf_bench_report(
      bench, (rf_figure){"step-scaling", "a step with 30 threads, against 3",
                         rf_json_number(mix, "many_step_ns") / step_ns, "times", .at_most = 2});
}

typedef struct {
  double runs_per_s, peak_kb;
} search_cost;

// With a corpus, as the command has.
static search_cost search(rf_bench *bench, const rf_target *target, rf_job_kind kind,
                          rf_sanitizer sanitizer, uint64_t runs) {
  rf_options options = rf_bench_options(bench, sanitizer);
  options.workers.fresh = false;
  options.budget.runs = rf_bench_scaled(bench, runs);
  const rf_outcome *outcome = rf_bench_search(target, kind, &options);
  if (rf_outcome_exit(outcome) == RF_EXIT_CLEAN) {
    return (search_cost){(double)outcome->runs / outcome->seconds, (double)outcome->peak_kb};
  }
  rf_bench_fail(bench, "%s did not run clean", target->name);
  return (search_cost){NAN, NAN};
}

// Gives the rate.
static double report_fuzzing(rf_bench *bench, const rf_target *target, rf_sanitizer sanitizer,
                             const char *key) {
  enum { RUNS = 200000 };
  search_cost brief = search(bench, target, RF_JOB_FUZZ, sanitizer, RUNS);
  search_cost longer = search(bench, target, RF_JOB_FUZZ, sanitizer, 10ULL * RUNS);
  RF_SCOPED char *label = rf_format("`riffle fuzz --sanitizer %s`", rf_sanitizer_name(sanitizer));
  RF_SCOPED char *memory_key = rf_format("%s-memory", key);
  rf_bench_report(bench, (rf_figure){key, label, longer.runs_per_s, .unit = "a second"});
  rf_bench_report(bench, (rf_figure){memory_key, "its peak memory after ten times the runs",
                                     longer.peak_kb / brief.peak_kb, "times", .at_most = 1.1});
  return longer.runs_per_s;
}

static void report_races(rf_bench *bench, const rf_target *target) {
  double rate = report_fuzzing(bench, target, RF_THREAD, "races");
  search_cost unscreened = search(bench, target, RF_JOB_SEEDS, RF_THREAD, 400000);
  rf_bench_report(bench, (rf_figure){"screening", "its rate, against seeds under TSan alone",
                                     rate / unscreened.runs_per_s, .unit = "times"});
  json_auto_t *tsan = ask(bench, "steps-thread", 2000);
  if (tsan == NULL) return;
  rf_bench_report(bench, (rf_figure){"tsan", "its rate, against real threads under TSan",
                                     rate * rf_json_number(tsan, "real_run_ns") / 1e9, "times",
                                     .at_least = 50});
}

static void run(rf_bench *bench) {
  RF_SCOPED char *folder = rf_bench_path("rounds");
  const rf_target *target = rf_target_find(folder);
  if (target == NULL) {
    rf_bench_fail(bench, "%s is not built", folder);
    return;
  }
  report_fuzzing(bench, target, RF_NO_SANITIZER, "schedules");
  report_races(bench, target);
  json_auto_t *plain = ask(bench, "steps", 8000);
  if (plain != NULL) report_plain(bench, plain);
}

const rf_section rf_steps_section = {"steps", "three threads of ten lock, increment, unlock rounds",
                                     run};
