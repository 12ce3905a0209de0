// The man page, made from the same tables as the help.
#include <string.h>

#include "supervisor/cli/command.h"

// A line of roff that starts with a dot or a quote is a request, and a bare dash is a hyphen.
static void print_text(const char *text) {
  for (const char *at = text; *at != '\0'; at++) {
    if ((at == text || at[-1] == '\n') && *at == '.') fputs("\\&", stdout);
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    const char *specials = "\\-'`~^";
    const char *special = strchr(specials, *at);
    fputs(special != NULL ? escapes[special - specials] : (char[]){*at, '\0'}, stdout);
  }
}

static void print_line(const char *before, const char *text) {
  fputs(before, stdout);
  print_text(text);
  putchar('\n');
}

// An indented line of the help is an example, and keeps its shape.
static void print_details(const char *details) {
  char copy[4096];
  snprintf(copy, sizeof copy, "%s", details);
  for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
    if (line[0] == '\0') puts(".PP");
    if (line[0] == ' ') puts(".nf");
    if (line[0] != '\0') print_line("", line);
    if (line[0] == ' ') puts(".fi");
  }
}

static void print_command(const rf_command *command) {
  printf(".SS riffle %s%s ", command->name, command->options != NULL ? " [OPTIONS]" : "");
  print_line("", command->operands);
  print_details(command->details);
  for (const rf_option *const *each = command->options; each != NULL && *each != NULL; each++) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_text((*each)->name);
    fputs("\\fR \\fI", stdout);
    print_text((*each)->argument != NULL ? (*each)->argument : "");
    print_line("\\fR\n", (*each)->help);
  }
}

static void print_items(const char *heading, const char *const items[][2]) {
  printf(".SH %s\n", heading);
  for (; (*items)[0] != NULL; items++) {
    print_line(".TP\n.B ", (*items)[0]);
    print_line("", (*items)[1]);
  }
}

void rf_print_manual(void) {
  static const char *const statuses[][2] = {{"0", "It ran, and nothing was found."},
                                            {"1", "A rule was broken."},
                                            {"2", "Bad usage, or a file that cannot be read."},
                                            {"3", "riffle could not judge."},
                                            {0}};
  static const char *const variables[][2] = {
      {"RIFFLE_TARGETS", "Folders of your own targets, with ':' between them."},
      {"RIFFLE_CC, RIFFLE_CXX", "The compilers that riffle cc and riffle c++ run."},
      {"NO_COLOR", "Turns colour off."},
      {0}};
  puts(".TH RIFFLE 1 \"\" \"riffle " RIFFLE_VERSION "\" \"User Commands\"\n.nh\n.ad l");
  print_line(".SH NAME\nriffle \\- ", RF_PURPOSE);
  puts(".SH SYNOPSIS\n.B riffle\n.I COMMAND\n[OPTIONS] ...\n.SH DESCRIPTION");
  for (const rf_command *const *each = rf_commands; *each != NULL; each++) {
    print_line(".TP 12\n.B ", (*each)->name);
    print_line("", (*each)->summary);
  }
  puts(".SH COMMANDS");
  for (const rf_command *const *each = rf_commands; *each != NULL; each++) print_command(*each);
  print_items("EXIT STATUS", statuses);
  print_items("ENVIRONMENT", variables);
  puts(
      ".SH SEE ALSO\nThe pages named above as docs/ are in share/doc/riffle, beside riffle's bin.");
}
