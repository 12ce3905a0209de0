// What a value costs in our merge. The programs do the timing.
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/memory.h"
#include "bench/bench.h"

enum { ROUNDS = 7 };

typedef struct {
  const char *program;
  const char *mode;
  uint64_t values;
} load;

static double value_ns(load one) {
  RF_SCOPED char *path = rf_bench_path(one.program);
  RF_SCOPED char *values = rf_format("%" PRIu64, one.values);
  json_auto_t *answer = rf_bench_ask((char *[]){path, (char *)one.mode, values, NULL});
  return rf_json_number(answer, "value_ns");
}

// Reports the first load's cost over the second's, and returns the second's. They take turns and
// the median of each counts, so that other work on the machine cancels out.
static double compare(rf_bench *bench, rf_figure figure, load first, load second) {
  double first_ns[ROUNDS];
  double second_ns[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    first_ns[round] = value_ns(first);
    second_ns[round] = value_ns(second);
    if (isnan(first_ns[round] + second_ns[round])) {
      rf_bench_fail(bench, "%s or %s did not run", first.program, second.program);
      return NAN;
    }
  }
  figure.value = rf_median(first_ns, ROUNDS) / rf_median(second_ns, ROUNDS);
  figure.unit = "times";
  rf_bench_report(bench, figure);
  return rf_median(second_ns, ROUNDS);
}

static void compare_with_arrow(rf_bench *bench, uint64_t values) {
  RF_SCOPED char *arrow = rf_bench_path("arrow-merge");
  if (access(arrow, X_OK) != 0) {
    rf_bench_skip(bench, "Arrow's merge is not built: see ci/setup --arrow");
    return;
  }
  compare(bench,
          (rf_figure){"merge-ready", "values a second against Arrow's, ready", .at_least = 1},
          (load){"arrow-merge", "ready", values}, (load){"merge", "ready", values});
  compare(bench, (rf_figure){"merge-pool", "the same on a pool of 2 threads", .at_least = 1},
          (load){"arrow-merge", "pool", values / 2}, (load){"merge", "pool", values / 2});
}

static void run(rf_bench *bench) {
  uint64_t values = rf_bench_scaled(bench, 200000);
  double cost_ns = compare(
      bench,
      (rf_figure){"merge-scaling", "cost per value with 10 times the values", .at_most = 1.2},
      (load){"merge", "ready", 10 * values}, (load){"merge", "ready", values});
  compare(bench,
          (rf_figure){"merge-checked-scaling", "the same under the scheduler and checker",
                      .at_most = 1.2},
          (load){"checked-merge", "ready", 10000}, (load){"checked-merge", "ready", 1000});
  if (isnan(cost_ns)) return;
  rf_bench_report(bench,
                  (rf_figure){"merge-values", "ready values", 1e9 / cost_ns, .unit = "a second"});
  compare_with_arrow(bench, values);
}

const rf_section rf_merge_section = {"merge", "our merge of sources of 100 values, 4 at a time",
                                     run};
