// Each planted bug, by strategy and under stress.
#include <math.h>
#include <string.h>

#include "bench/hunt.h"
#include "protocol/strategies.h"

enum { MIX = RF_STRATEGY_COUNT, STRESS, COLUMNS };
static const double budget_s = 0.5;  // for all but the mix

static const char *column_name(unsigned column) {
  return column == MIX ? "mix" : column == STRESS ? "stress" : rf_strategy_names[column];
}

static rf_hunt hunt_column(const rf_bench *bench, const rf_target *bug, unsigned column) {
  // Free-running threads show these only as a hang, and the watchdog takes longer than the budget.
  if (column == STRESS && rf_rule_is(bug->rule, RF_STUCK)) {
    return (rf_hunt){.runs = INFINITY, .seconds = INFINITY, .misses = bench->seeds};
  }
  rf_options options = rf_bench_options(bench, RF_ADDRESS);
  if (column < MIX) options.workers.strategy = (uint8_t)column;
  if (column != MIX) options.budget.time_s = budget_s * sqrt(bench->scale);
  return rf_hunt_for(bench, bug, bug->rule, column == STRESS ? RF_JOB_STRESS : RF_JOB_FUZZ,
                     options);
}

static json_t *number_or_null(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static void print_cell(const rf_bench *bench, const rf_target *bug, unsigned column, rf_hunt hunt) {
  if (bench->json) {
    json_t *line =
        json_pack("{s:s,s:s,s:s,s:o,s:o,s:i}", "section", bench->section, "bug", bug->name,
                  "search", column_name(column), "runs", number_or_null(hunt.runs), "seconds",
                  number_or_null(hunt.seconds), "misses", (int)hunt.misses);
    rf_json_print(line, RF_BENCH_DIGITS);
  }
  if (isfinite(hunt.runs)) {
    rf_say(" %5.0f %4.2f", hunt.runs, hunt.seconds);
  } else {
    rf_say(" %10s", "-");
  }
}

static void run(rf_bench *bench) {
  rf_say("  %-32s", "");
  for (unsigned column = 0; column < COLUMNS; column++) rf_say(" %10s", column_name(column));
  rf_say("\n");
  double searches = 0;
  double misses = 0;
  double slowest_s = 0;
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if ((*each)->planted_in[0] == '\0') continue;
    rf_hunt hunts[COLUMNS];
    for (unsigned column = 0; column < COLUMNS; column++)
      hunts[column] = hunt_column(bench, *each, column);
    if (rf_interrupted()) return;
    rf_say("  %-32s", (*each)->name);
    for (unsigned column = 0; column < COLUMNS; column++)
      print_cell(bench, *each, column, hunts[column]);
    rf_say("\n");
    searches += bench->seeds;
    misses += hunts[MIX].misses;
    slowest_s = fmax(slowest_s, hunts[MIX].seconds);
  }
  if (searches == 0) {
    rf_bench_skip(bench, "no planted bug is built");
    return;
  }
  rf_bench_report(bench, (rf_figure){"bugs-found", "searches that found their bug, by its own rule",
                                     100 * (1 - misses / searches), "%", .at_least = 100});
  rf_bench_report(bench, (rf_figure){"bugs-slowest", "median search for the slowest bug", slowest_s,
                                     "s", .at_most = 1});
}

const rf_section rf_bugs_section = {
    "bugs", "median runs and seconds to each planted bug, from a fresh corpus, under ASan", run};
