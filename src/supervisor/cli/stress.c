// riffle stress
#include "supervisor/cli/search.h"

static bool set_threads(rf_options *options, const char *value) {
  uint64_t threads = 0;
  bool valid = rf_parse_count("threads", value, 1, RF_MAX_DRAWN_THREADS, &threads);
  options->workers.threads = (uint32_t)threads;
  return valid;
}

static rf_exit run(rf_arguments *arguments) {
  return rf_search_targets(arguments, RF_JOB_STRESS);
}

static const rf_option threads_option = {"threads", "N", "the size of each pool (default: random)",
                                         set_threads};

const rf_command rf_stress_command = {
    .name = "stress",
    .operands = "[TARGET...]",
    .summary = "run random scenarios on real thread pools",
    .details =
        "Runs each target on free-running threads, with random faults and jitter, for 10 s\n"
        "unless --time or --runs says otherwise. A watchdog judges progress, not speed. With no\n"
        "TARGET, it takes all but the planted bugs and Arrow's.",
    .options = (const rf_option *const[]){RF_SHARED_OPTIONS, &threads_option, NULL},
    .run = run};
