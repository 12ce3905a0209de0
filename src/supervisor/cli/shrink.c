// riffle shrink
#include <string.h>

#include "base/memory.h"
#include "supervisor/cli/subject.h"
#include "supervisor/cli/terms.h"
#include "supervisor/files.h"
#include "supervisor/search/case_file.h"

static char *stem_for(const char *path) {
  char *stem = rf_without_extension(path);
  if (rf_ends_with(stem, ".min")) return stem;
  if (rf_ends_with(stem, ".original")) *strrchr(stem, '.') = '\0';
  rf_append(&stem, ".min");
  return stem;
}

static rf_exit shrink(const rf_builds *builds, const rf_loaded *loaded, const rf_options *options) {
  RF_SCOPED char *stem = stem_for(loaded->path);
  rf_replayer replayer = {
      .budget = &options->budget, .output = &options->output, .shrunk_stem = stem};
  RF_SCOPED_BY(rf_outcome_free) rf_outcome outcome;
  rf_replay(&replayer, builds, loaded, &outcome);
  rf_exit exit = rf_outcome_exit(&outcome);
  if (exit == RF_EXIT_CLEAN)
    rf_say("%s breaks no rule, so there is nothing to shrink\n", loaded->path);
  rf_case_free(&replayer.failure);
  return exit;
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count != 1) return rf_complain("shrink takes one case or raw input");
  rf_loaded loaded;
  if (!rf_load(arguments->operands[0], arguments->options.target, &loaded)) return RF_EXIT_USAGE;
  rf_catch_interrupts();
  RF_SCOPED_BY(rf_subject_close) rf_subject subject = {.arguments = arguments};
  rf_exit exit = rf_subject_open_for(&subject, &loaded);
  if (exit == RF_EXIT_CLEAN) exit = shrink(&subject.builds, &loaded, &arguments->options);
  rf_case_free(&loaded.parsed);
  return exit;
}

static const rf_option time_option = {
    "time", "DURATION", "give up by then; over the default of 15s, it also tries harder",
    .duration_s = &rf_asked.budget.time_s};

const rf_command rf_shrink_command = {
    .name = "shrink",
    .operands = "FILE [-- PROGRAM [ARGS...]]",
    .summary = "write a smaller case that breaks the same rule",
    .details =
        "Replays a case or a raw input, shrinks its scenario and schedule, and saves the result\n"
        "beside it as NAME.min.case. FILE is left as it is. As with replay, the exit status is 1\n"
        "if FILE breaks a rule.",
    .options = (const rf_option *const[]){&rf_target_option, &rf_case_sanitizer_option,
                                          &time_option, &rf_backend_option, &rf_max_delay_option,
                                          &rf_memory_option, RF_FAULT_OPTIONS, &rf_check_option,
                                          &rf_only_option, &rf_ignore_option, &rf_real_files_option,
                                          &rf_driver_option, &rf_json_option, NULL},
    .takes_program = true,
    .run = run};
