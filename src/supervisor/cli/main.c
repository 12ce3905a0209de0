#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "supervisor/cli/command.h"

// Each command is a file of its own, listed in this folder's CMakeLists.txt.
#define RF_COMMAND(name) extern const rf_command rf_##name##_command;
#include "commands.inc"
#undef RF_COMMAND

const rf_command *const rf_commands[] = {
#define RF_COMMAND(name) &rf_##name##_command,
#include "commands.inc"  // NOLINT(readability-duplicate-include): expanded a second way
#undef RF_COMMAND
    NULL};

static void print_usage(FILE *file) {
  fputs("riffle " RF_PURPOSE
        ".\n\n"
        "usage: riffle COMMAND [OPTIONS] ...\n\ncommands:\n",
        file);
  for (const rf_command *const *each = rf_commands; *each != NULL; each++) {
    fprintf(file, "  %-10s %s\n", (*each)->name, (*each)->summary);
  }
  fputs("\n`riffle COMMAND --help` says more, and `riffle --manual` prints the man page.\n", file);
}

static rf_exit dispatch(const char *program, int count, char **words) {
  if (count == 0) {
    print_usage(stderr);
    return RF_EXIT_USAGE;
  }
  if (strcmp(words[0], "help") == 0 && count > 1) {
    return dispatch(program, 2, (char *[]){words[1], "--help", NULL});
  }
  if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
      strcmp(words[0], "help") == 0) {
    print_usage(stdout);
    return RF_EXIT_CLEAN;
  }
  if (strcmp(words[0], "--manual") == 0) {
    rf_print_manual();
    return RF_EXIT_CLEAN;
  }
  if (strcmp(words[0], "--version") == 0) {
    puts("riffle " RIFFLE_VERSION);
    return RF_EXIT_CLEAN;
  }
  for (const rf_command *const *each = rf_commands; *each != NULL; each++) {
    if (strcmp(words[0], (*each)->name) == 0) return rf_run_command(*each, program, count, words);
  }
  return rf_complain("unknown command \"%s\": see `riffle --help`", words[0]);
}

// A closed one's number would go to the next file opened, and the text into that file. Standard
// output stays unwritable, so that its loss is reported.
static void fill_standard_descriptors(void) {
  for (int each = STDIN_FILENO; each <= STDERR_FILENO; each++) {
    if (fcntl(each, F_GETFD) < 0) open("/dev/null", each == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int main(int count, char **words) {
  fill_standard_descriptors();
  rf_exit exit = dispatch(words[0], count - 1, words + 1);
  if (fflush(stdout) == 0 && !ferror(stdout)) return (int)exit;
  rf_complain("cannot write to standard output");
  return (int)rf_worse_exit(exit, RF_EXIT_UNJUDGED);
}
