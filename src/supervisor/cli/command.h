// A command of `riffle`, and its options.
#ifndef RIFFLE_SUPERVISOR_CLI_COMMAND_H
#define RIFFLE_SUPERVISOR_CLI_COMMAND_H

#include "supervisor/console.h"
#include "supervisor/options.h"

// What the options have said so far. A command's own option writes to a static of its file.
extern rf_options rf_asked;

// After its help, a row names where the value goes. Each field that is not NULL is acted on.
typedef struct {
  const char *name;      // without the dashes
  const char *argument;  // as the help shows it, or NULL for a flag
  const char *help;
  bool *on, *off;  // made true, or false, by the option's being there
  const char **text;
  uint32_t *count;  // from `min` to `max`
  uint32_t min, max;
  uint64_t *large_count;
  double *duration_s;
  rf_rule_list *rules;
  uint32_t *wait_ms;               // from `min` to a day
  bool (*set)(const char *value);  // complains and returns false if the value is bad
} rf_option;

typedef struct {
  rf_options options;
  char **operands;
  size_t operand_count;
  char **program;  // the words after "--", ended by NULL; or NULL
} rf_arguments;

typedef struct {
  const char *name;
  const char *operands;  // as the help shows them
  const char *summary;
  const char *details;
  const rf_option *const *options;  // ended by NULL; NULL to pass every word on as an operand
  bool takes_program;               // otherwise words after "--" are operands
  bool tests_program;               // such words are a whole program, which becomes the target
  rf_exit (*run)(rf_arguments *arguments);
} rf_command;

#define RF_PURPOSE "finds ordering and lost-error races, and turns each into a file that replays"

// In the order of the help, ended by NULL.
extern const rf_command *const rf_commands[];
// The man page, in roff, from their tables.
void rf_print_manual(void);

// Parses the words after the command's name, and runs it or prints its help.
rf_exit rf_run_command(const rf_command *command, const char *program, int count, char **words);

// Does what the row says. It complains and returns false if the value is bad.
bool rf_set_option(const rf_option *option, const char *value);

// The shared options.
extern const rf_option rf_time_option, rf_runs_option, rf_seed_option, rf_jobs_option;
extern const rf_option rf_sanitizer_option, rf_out_option, rf_corpus_option, rf_fresh_option;
extern const rf_option rf_only_option, rf_ignore_option, rf_keep_going_option, rf_json_option;
extern const rf_option rf_target_option, rf_backend_option, rf_strategy_option;
extern const rf_option rf_no_shrink_option, rf_case_sanitizer_option, rf_max_delay_option;
extern const rf_option rf_real_files_option;

#define RF_SHARED_OPTIONS                                                                          \
  &rf_time_option, &rf_runs_option, &rf_seed_option, &rf_jobs_option, &rf_sanitizer_option,        \
      &rf_out_option, &rf_fresh_option, &rf_only_option, &rf_ignore_option, &rf_keep_going_option, \
      &rf_no_shrink_option, &rf_json_option

#endif
