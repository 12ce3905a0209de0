// riffle stress
#include "supervisor/cli/search.h"

static rf_exit run(rf_arguments *arguments) {
  return rf_search_targets(arguments, RF_JOB_STRESS);
}

static const rf_option threads_option = {"threads",
                                         "N",
                                         "the size of each pool (default: random)",
                                         .count = &rf_asked.workers.threads,
                                         .min = 1,
                                         .max = RF_MAX_DRAWN_THREADS};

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
