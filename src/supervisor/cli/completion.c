// riffle completion. Each shell's script only asks `riffle completion --words`, so that what it
// offers comes from the option tables of the riffle that is being typed.
#include <string.h>

#include "base/util.h"
#include "protocol/strategies.h"
#include "supervisor/cli/command.h"

static const struct {
  const char *shell, *script;
} scripts[] = {
    {"bash",
     "_riffle() {\n"
     "  local offered words=(\"${COMP_WORDS[@]:1:COMP_CWORD}\")\n"
     "  offered=$(\"${1/#\\~\\//$HOME/}\" completion --words -- \"${words[@]}\" 2>/dev/null)\n"
     "  COMPREPLY=()\n"
     "  [[ -z $offered ]] || mapfile -t COMPREPLY < <(cut -f1 <<<\"$offered\")\n"
     "}\n"
     "complete -o default -o bashdefault -F _riffle riffle\n"},
    {"zsh",
     "#compdef riffle\n"
     "_riffle() {\n"
     "  local -a offered\n"
     "  offered=(${(f)\"$(${~words[1]} completion --words -- \"${(@)words[2,CURRENT]}\" "
     "2>/dev/null)\"})\n"
     "  offered=(${offered/$'\\t'/:})\n"
     "  _describe riffle offered || _files\n"
     "}\n"
     "if [[ $funcstack[1] == _riffle ]]; then _riffle \"$@\"; else compdef _riffle riffle; fi\n"},
    {"fish",
     "function __riffle_words\n"
     "    set -l words (commandline -opc)\n"
     "    set -l last (commandline -ct)\n"
     "    $words[1] completion --words -- $words[2..] \"$last\" 2>/dev/null\n"
     "end\n"
     "complete -c riffle -f -n 'test -n \"$(__riffle_words)\"' -a '(__riffle_words)'\n"}};

static bool lists_words;

static void offer(const char *typed, const char *dashes, const char *word, const char *meaning) {
  char whole[256];
  snprintf(whole, sizeof whole, "%s%s", dashes, word);
  if (strncmp(whole, typed, strlen(typed)) == 0) printf("%s\t%s\n", whole, meaning);
}

static void offer_each(const char *typed, const char *const *words, size_t count) {
  for (size_t i = 0; i < count; i++) offer(typed, "", words[i], "");
}

// With nothing typed the planted bugs would crowd the list.
static void offer_targets(const char *typed) {
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if (typed[0] != '\0' || (*each)->planted_in[0] == '\0') {
      offer(typed, "", (*each)->name, (*each)->summary);
    }
  }
}

// For any other value the shell offers files.
static void offer_values(const char *typed, const rf_option *option) {
  if (option->rules != NULL) {
    for (const rf_rule *rule = rf_rules; rule->name != NULL; rule++) {
      offer(typed, "", rule->name, rule->meaning);
    }
  }
  if (strcmp(option->argument, "TARGET") == 0) offer_targets(typed);
  if (option == &rf_strategy_option) offer_each(typed, rf_strategy_names, RF_STRATEGY_COUNT);
  if (option == &rf_backend_option) offer_each(typed, (const char *[]){"fibers", "threads"}, 2);
  for (rf_sanitizer each = 0; each < RF_SANITIZER_COUNT; each++) {
    if (strcmp(option->name, "sanitizer") == 0) offer(typed, "", rf_sanitizer_name(each), "");
  }
}

static const rf_option *option_with_value(const rf_command *command, const char *word) {
  for (const rf_option *const *each = command->options; *each != NULL; each++) {
    bool is_named = strncmp(word, "--", 2) == 0 && strcmp(word + 2, (*each)->name) == 0;
    if (is_named && (*each)->argument != NULL) return *each;
  }
  return NULL;
}

// bash makes three words of --option=value.
static void offer_within(const rf_command *command, char *const *words, size_t last) {
  const char *typed = strcmp(words[last], "=") == 0 ? "" : words[last];
  bool follows_equals = last > 1 && strcmp(words[last - 1], "=") == 0;
  const rf_option *option = option_with_value(command, words[last - 1 - follows_equals]);
  if (option != NULL) {
    offer_values(typed, option);
  } else if (typed[0] == '-') {
    for (const rf_option *const *each = command->options; *each != NULL; each++) {
      offer(typed, "--", (*each)->name, (*each)->help);
    }
    offer(typed, "--", "help", "say what the command does");
  } else if (strstr(command->operands, "TARGET") != NULL) {
    offer_targets(typed);
  } else if (strcmp(command->operands, "SHELL") == 0) {
    for (size_t i = 0; i < RF_COUNT(scripts); i++) offer(typed, "", scripts[i].shell, "");
  }
}

// The last word is the one being typed. After "--" the words are another program's.
static void offer_words(char *const *words, size_t count) {
  for (size_t i = 0; i + 1 < count; i++) {
    if (strcmp(words[i], "--") == 0) return;
  }
  bool names_command = count == 1 || (count == 2 && strcmp(words[0], "help") == 0);
  for (const rf_command *const *each = rf_commands; *each != NULL && count > 0; each++) {
    if (names_command) {
      offer(words[count - 1], "", (*each)->name, (*each)->summary);
    } else if (strcmp(words[0], (*each)->name) == 0 && (*each)->options != NULL) {
      offer_within(*each, words, count - 1);
    }
  }
}

static rf_exit run(rf_arguments *arguments) {
  if (lists_words) {
    offer_words(arguments->operands, arguments->operand_count);
    return RF_EXIT_CLEAN;
  }
  for (size_t i = 0; i < RF_COUNT(scripts) && arguments->operand_count == 1; i++) {
    if (strcmp(arguments->operands[0], scripts[i].shell) != 0) continue;
    fputs(scripts[i].script, stdout);
    return RF_EXIT_CLEAN;
  }
  return rf_complain("completion takes one shell: bash, zsh or fish");
}

static const rf_option words_option = {
    "words", NULL, "for the scripts: list what may end the words after \"--\"", .on = &lists_words};

const rf_command rf_completion_command = {
    .name = "completion",
    .operands = "SHELL",
    .summary = "print the script by which bash, zsh or fish completes commands",
    .details =
        "The scripts are installed where each shell looks. For a riffle that is elsewhere:\n"
        "\n"
        "  source <(riffle completion bash)",
    .options = (const rf_option *const[]){&words_option, NULL},
    .run = run};
