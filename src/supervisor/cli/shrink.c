// riffle shrink
#include "base/memory.h"
#include "supervisor/cli/command.h"
#include "supervisor/cli/filter.h"
#include "supervisor/client/client.h"
#include "supervisor/files.h"
#include "supervisor/program/program.h"
#include "supervisor/search/replay.h"

static char *stem_for(const char *path) {
  char *stem = rf_without_extension(path);
  if (rf_ends_with(stem, ".min")) return stem;
  if (rf_ends_with(stem, ".original")) *strrchr(stem, '.') = '\0';
  char *longer = rf_format("%s.min", stem);
  free(stem);
  return longer;
}

static rf_exit shrink(const char *path, const rf_loaded *loaded, const rf_target *target,
                      const rf_options *options) {
  char *stem = stem_for(path);
  rf_replayer replayer = {.options = options, .shrunk_stem = stem};
  rf_result *result = rf_allocate(1, sizeof *result);
  rf_replay(&replayer, path, loaded, target, result);
  if (options->json) rf_result_print_json(result);
  rf_exit exit = rf_result_exit(result);
  if (exit == RF_EXIT_CLEAN) rf_say("%s breaks no rule, so there is nothing to shrink\n", path);
  rf_result_free(result);
  free(result);
  rf_replayer_close(&replayer);
  free(stem);
  return exit;
}

// The words after "--" are a client's command, or else a whole program to test.
static rf_exit choose_and_shrink(const char *path, const rf_loaded *loaded,
                                 rf_arguments *arguments) {
  rf_options *options = &arguments->options;
  if (rf_is_client_case(&loaded->parsed)) {
    char *stem = stem_for(path);
    rf_exit exit = rf_client_shrink(path, &loaded->parsed, arguments->program, options, stem);
    free(stem);
    return exit;
  }
  rf_exit exit = RF_EXIT_CLEAN;
  if (arguments->program != NULL) exit = rf_choose_program(arguments->program, options);
  if (exit != RF_EXIT_CLEAN) return exit;
  const rf_target *target = rf_target_of(path, loaded, options->target);
  if (target == NULL || !rf_check_filter(&options->filter, target)) return RF_EXIT_USAGE;
  return shrink(path, loaded, target, options);
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count != 1) return rf_complain("shrink takes one case or raw input");
  const char *path = arguments->operands[0];
  rf_loaded loaded;
  if (!rf_load_for(path, arguments->options.target, &loaded)) return RF_EXIT_USAGE;
  rf_catch_interrupts();
  rf_exit exit = choose_and_shrink(path, &loaded, arguments);
  rf_loaded_free(&loaded);
  return exit;
}

static bool set_time(rf_options *options, const char *value) {
  return rf_time_option.set(options, value);
}
static const rf_option time_option = {
    "time", "DURATION", "give up by then; over the default of 15s, it also tries harder", set_time};

const rf_command rf_shrink_command = {
    .name = "shrink",
    .operands = "FILE [-- PROGRAM [ARGS...]]",
    .summary = "write a smaller case that breaks the same rule",
    .details =
        "Replays a case or a raw input, shrinks its scenario and schedule, and saves the result\n"
        "beside it as NAME.min.case. FILE is left as it is. As with replay, the exit status is 1\n"
        "if FILE breaks a rule.",
    .options =
        (const rf_option *const[]){&rf_target_option, &rf_case_sanitizer_option, &time_option,
                                   &rf_backend_option, &rf_max_delay_option, &rf_only_option,
                                   &rf_ignore_option, &rf_json_option, NULL},
    .takes_program = true,
    .run = run};
