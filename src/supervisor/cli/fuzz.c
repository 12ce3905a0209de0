// riffle fuzz
#include "supervisor/cli/search.h"
#include "supervisor/cli/terms.h"

static rf_exit run(rf_arguments *arguments) {
  return rf_search_targets(arguments, RF_JOB_FUZZ);
}

const rf_command rf_fuzz_command = {
    .name = "fuzz",
    .operands = "[TARGET...]",
    .summary = "let libFuzzer choose scenarios and schedules",
    .details =
        "Fuzzes each target under the deterministic scheduler, for 10 s unless --time or --runs\n"
        "says otherwise. A finding is saved as OUT/TARGET/RULE.case. With no TARGET, it takes all\n"
        "but the planted bugs and Arrow's. A TARGET is a name, or the path of a target's folder.",
    .options = (const rf_option *const[]){RF_SHARED_OPTIONS, RF_FAULT_OPTIONS, &rf_corpus_option,
                                          &rf_strategy_option, &rf_backend_option,
                                          &rf_max_delay_option, &rf_memory_option, NULL},
    .run = run};
