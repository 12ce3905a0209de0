#include "supervisor/cli/command.h"

#include <getopt.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/program/program.h"
#include "supervisor/search/journal.h"

enum { FIRST_OPTION = 256, MAX_OPTIONS = 48 };

static void print_help(const rf_command *command) {
  printf("usage: riffle %s [OPTIONS]%s%s\n\n%s\n\noptions:\n", command->name,
         command->operands[0] != '\0' ? " " : "", command->operands, command->details);
  for (const rf_option *const *each = command->options; *each != NULL; each++) {
    const rf_option *option = *each;
    RF_SCOPED char *form =
        rf_format("--%s %s", option->name, option->argument ? option->argument : "");
    printf("  %-23s %s\n", form, option->help);
  }
  printf("\nexit status: 0 nothing found, 1 a rule was broken, 2 bad usage, 3 could not judge\n");
}

// getopt_long would take any unique prefix, and a script that used one would break as soon as a
// later release added an option.
static bool is_spelled_out(const rf_option *option, char **words) {
  bool separate = option->argument != NULL && optarg == words[optind - 1];
  const char *word = words[optind - (separate ? 2 : 1)] + 2;
  return strcspn(word, "=") == strlen(option->name);
}

static rf_exit refuse(const rf_command *command, const char *problem, const char *word) {
  return rf_complain("%s \"%s\": see `riffle %s --help`", problem, word, command->name);
}

static void list_options(const rf_command *command, struct option *table) {
  int count = 0;
  for (; command->options[count] != NULL; count++) {
    const rf_option *option = command->options[count];
    table[count] = (struct option){.name = option->name,
                                   .has_arg = option->argument ? required_argument : no_argument,
                                   .val = FIRST_OPTION + count};
  }
  table[count] = (struct option){.name = "help", .val = 'h'};
  table[count + 1] = (struct option){RF_PLAN_OPTION, required_argument, .val = 'p'};
}

// Returns true if the command should run; otherwise `*exit` is the status.
static bool parse(const rf_command *command, int count, char **words, rf_arguments *arguments,
                  rf_exit *exit) {
  struct option table[MAX_OPTIONS] = {0};
  list_options(command, table);
  *exit = RF_EXIT_USAGE;
  for (int found, before = 1; (found = getopt_long(count, words, "-:h", table, NULL)) != -1;
       before = optind) {
    const rf_option *option = found >= FIRST_OPTION ? command->options[found - FIRST_OPTION] : NULL;
    if (found == 1) {
      arguments->operands[arguments->operand_count++] = optarg;
    } else if (found == 'h') {
      print_help(command);
      *exit = RF_EXIT_CLEAN;
      return false;
    } else if (found == 'p' &&
               strncmp(words[before], "--" RF_PLAN_OPTION "=", sizeof RF_PLAN_OPTION + 2) == 0) {
      rf_journal_serve_plan(optarg);
    } else if (option == NULL || !is_spelled_out(option, words)) {
      refuse(command, found == ':' ? "no value after" : "unknown option", words[before]);
      return false;
    } else if (!rf_set_option(option, optarg)) {
      return false;
    }
  }
  arguments->options = rf_asked;
  if (optind < count && (command->takes_program || command->tests_program)) {
    arguments->program = words + optind;
  } else {
    while (optind < count) arguments->operands[arguments->operand_count++] = words[optind++];
  }
  return true;
}

rf_exit rf_run_command(const rf_command *command, const char *program, int count, char **words) {
  rf_asked = rf_default_options();
  rf_arguments arguments = {.options = rf_asked};
  rf_console_open(program, false);
  if (command->options == NULL && count == 2 && strcmp(words[1], "--help") == 0) {
    printf("usage: riffle %s %s\n\n%s\n", command->name, command->operands, command->details);
    return RF_EXIT_CLEAN;
  }
  if (command->options == NULL) {
    arguments.operands = words + 1;
    arguments.operand_count = (size_t)count - 1;
    return command->run(&arguments);
  }
  arguments.operands = rf_allocate((size_t)count, sizeof *arguments.operands);
  rf_exit exit = RF_EXIT_CLEAN;
  if (parse(command, count, words, &arguments, &exit)) {
    rf_console_open(program, arguments.options.output.json);
    bool has_program = command->tests_program && arguments.program != NULL;
    exit = has_program ? rf_choose_program(arguments.program, arguments.options.real_files,
                                           &arguments.options.target)
                       : RF_EXIT_CLEAN;
    if (exit == RF_EXIT_CLEAN) exit = command->run(&arguments);
  }
  free(arguments.operands);
  return exit;
}
