// riffle run
#include "supervisor/cli/search.h"
#include "supervisor/cli/terms.h"

static rf_exit run(rf_arguments *arguments) {
  if (arguments->program == NULL || arguments->operand_count > 0) {
    return rf_complain("run takes its program after \"--\": riffle run [OPTIONS] -- ./prog ARGS");
  }
  return rf_search_targets(arguments, RF_JOB_SEEDS);
}

const rf_command rf_run_program_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGS...]",
    .summary = "run a whole pthread program under the scheduler",
    .details =
        "Runs a dynamically linked program again and again, each time on a new schedule, with\n"
        "fresh global state, the same files and the same input, for 10 s unless --time or --runs\n"
        "says otherwise. A failed assertion, a crash, a deadlock or a non-zero exit is a finding.\n"
        "Threads switch at synchronisation calls; `riffle cc` adds atomics and memory accesses.\n"
        "With --faults, calls fail too. It may then give up and say so, but exit 0 with other\n"
        "output is error-lost. See docs/faults.md.",
    .options = (const rf_option *const[]){RF_FAULT_OPTIONS,       &rf_signal_option,
                                          &rf_same_output_option, &rf_check_option,
                                          &rf_expect_exit_option, &rf_time_option,
                                          &rf_runs_option,        &rf_seed_option,
                                          &rf_jobs_option,        &rf_out_option,
                                          &rf_only_option,        &rf_ignore_option,
                                          &rf_keep_going_option,  &rf_strategy_option,
                                          &rf_max_delay_option,   &rf_memory_option,
                                          &rf_no_shrink_option,   &rf_real_files_option,
                                          &rf_json_option,        NULL},
    .tests_program = true,
    .run = run};
