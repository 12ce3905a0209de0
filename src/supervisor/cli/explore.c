// riffle explore
#include "base/memory.h"
#include "supervisor/cli/command.h"
#include "supervisor/cli/filter.h"
#include "supervisor/cli/terms.h"
#include "supervisor/process/explored.h"
#include "supervisor/search/search.h"

enum { DEFAULT_PREEMPTIONS = 2, DEFAULT_SIZE = 2, DEFAULT_TIME_S = 600 };

static uint32_t preemptions = DEFAULT_PREEMPTIONS;
static uint32_t size = DEFAULT_SIZE;
static bool has_size;

static bool set_draw(const char *value) {
  if (rf_asked.workers.bounds.range_count < RF_MAX_RANGES / 2 &&
      rf_bounds_add(&rf_asked.workers.bounds, value))
    return true;
  rf_complain("--draw takes NAME=HIGH or NAME=LOW..HIGH, up to %d times, not \"%s\"",
              RF_MAX_RANGES / 2, value);
  return false;
}

static void add_default_ranges(rf_bounds *bounds, const rf_target *target) {
  RF_SCOPED char *all = rf_format("*=%u", size);
  rf_bounds_add_all(bounds, has_size || target->explore[0] == '\0' ? all : target->explore);
}

static rf_exit explore(const rf_target *target, rf_options *options) {
  rf_worker_settings *workers = &options->workers;
  rf_budget *budget = &options->budget;
  workers->kind = RF_JOB_EXPLORE;
  workers->typed_ranges = workers->bounds.range_count;
  workers->bounds.preemptions = preemptions;
  add_default_ranges(&workers->bounds, target);
  unsigned suitable = rf_sanitizers_that_show(&options->filter, target->sanitizers);
  if (options->sanitizers == 0) options->sanitizers = suitable;
  if (budget->time_s < 0 && budget->runs == RF_NO_RUN_LIMIT) budget->time_s = DEFAULT_TIME_S;
  budget->is_unseeded = true;
  RF_SCOPED_BY(rf_builds_close) rf_builds builds =
      rf_open_builds(target, rf_sanitizers_for(options, target), options);
  return rf_search_all("explore", &builds, 1, *budget, options->output);
}

static rf_exit run(rf_arguments *arguments) {
  const rf_target *target = arguments->options.target;
  if (arguments->operand_count != (target == NULL ? 1 : 0)) {
    return rf_complain("explore takes one target, or -- and a program");
  }
  if (target == NULL) target = rf_target_require(arguments->operands[0]);
  if (target == NULL || !rf_check_search(&arguments->options, target)) return RF_EXIT_USAGE;
  if (target->program == NULL && (!target->can_fuzz || target->is_parser)) {
    return rf_complain("%s has no schedules to explore", target->name);
  }
  return explore(target, &arguments->options);
}

static const rf_option preemptions_option = {"preemptions", "N", "the bound, up to 7 (default: 2)",
                                             .count = &preemptions, .max = RF_MAX_PREEMPTIONS};
static const rf_option size_option = {
    "size", "N", "try every draw from 0 to N", .on = &has_size, .count = &size, .max = 1000000};
static const rf_option draw_option = {"draw", "NAME=[LOW..]HIGH",
                                      "try this draw so; '*' matches any text", .set = set_draw};
static const rf_option reduce_option = {
    "reduce", NULL, "skip equivalent orders, if threads share data only under locks",
    .on = &rf_asked.workers.bounds.reduce};
static const rf_option no_reduction_option = {"no-reduction", NULL, "skip none (the default)",
                                              .off = &rf_asked.workers.bounds.reduce};

const rf_command rf_explore_command = {
    .name = "explore",
    .operands = "TARGET | -- PROGRAM...",
    .summary = "try every scenario and schedule within stated bounds",
    .details =
        "Tries every scenario up to a size, each with every schedule up to a number of\n"
        "preemptions, and says what it exhausted. Most built-in targets have a small set of\n"
        "draws to vary; for any other, each goes up to 2. It explores each of the target's\n"
        "builds, and stops after 10 minutes; unless it has exhausted them all, it exits 3.\n"
        "It draws nothing at random, and reads no corpus.",
    .options = (const rf_option *const[]){&preemptions_option, &size_option, &draw_option,
                                          &reduce_option, &no_reduction_option, RF_SHARED_OPTIONS,
                                          &rf_real_files_option, &rf_backend_option,
                                          &rf_max_delay_option, &rf_memory_option, NULL},
    .tests_program = true,
    .run = run};
