#include "supervisor/suites/listing.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/program/test_command.h"

static const char disabled[] = "it is disabled";

// The comment gives a parameter.
static void cut_comment(char *line) {
  char *comment = strstr(line, "  # ");
  if (comment != NULL) *comment = '\0';
}

// As against a sentence that `main` prints.
static bool is_group(const char *line) {
  return fnmatch("+([! \t]).", line, FNM_EXTMATCH) == 0;
}

static bool runs_disabled_tests(char *const *words) {
  for (; *words != NULL; words++) {
    if (strcmp(*words, "--gtest_also_run_disabled_tests") == 0) return true;
  }
  return false;
}

static bool is_named_disabled(const char *name) {
  return fnmatch("?(*[./])DISABLED_*", name, FNM_EXTMATCH) == 0;
}

void rf_read_googletest_listing(const char *text, rf_suite *suite, rf_tests *tests) {
  RF_SCOPED char *copy = rf_format("%s", text);
  const char *group = NULL;
  for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
    bool is_indented = strncmp(line, "  ", 2) == 0;
    line += is_indented ? 2 : 0;
    cut_comment(line);
    if (!is_indented) group = is_group(line) ? line : NULL;
    if (!is_indented || line[0] == '\0' || group == NULL) continue;
    RF_SCOPED char *name = rf_format("%s%s", group, line);
    rf_listed_test *test = rf_add_test(tests, suite, name);
    if (is_named_disabled(name) && !runs_disabled_tests(suite->words)) test->skipped = disabled;
  }
}

// Catch2 picks tests without regard to case, so each would answer for the other's failures.
static void refuse_look_alikes(rf_listed_test *items, size_t count) {
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < count && items[i].unjudged == NULL; j++) {
      if (i == j || strcasecmp(items[i].selector, items[j].selector) != 0) continue;
      items[i].unjudged = rf_format("Catch2 cannot run it without its namesake: rename one");
    }
  }
}

// It quotes a name that starts with '#'.
void rf_read_catch2_listing(const char *text, rf_suite *suite, rf_tests *tests) {
  size_t first = tests->count;
  RF_SCOPED char *copy = rf_format("%s", text);
  for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
    bool is_quoted = fnmatch("\"#*\"", line, 0) == 0;
    if (is_quoted) line[strlen(line) - 1] = '\0';
    if (line[0] != '\0') rf_add_test(tests, suite, line + is_quoted);
  }
  if (tests->count > first) refuse_look_alikes(&tests->items[first], tests->count - first);
}

// Criterion applies its filter only in the runner.
static bool passes_own_filter(const rf_suite *suite, const char *name) {
  const char *filter = suite->framework == RF_CRITERION ? rf_criterion_filter(suite->words) : NULL;
  RF_SCOPED char *plain = rf_format("%.*s", (int)strcspn(name, "["), name);
  return filter == NULL || fnmatch(filter, plain, FNM_EXTMATCH) == 0;
}

static void read_own_line(char *line, rf_suite *suite, rf_tests *tests) {
  const char *kind = strsep(&line, " ");
  const char *code = strsep(&line, " ");
  if (line == NULL || !passes_own_filter(suite, line)) return;
  rf_listed_test *test = rf_add_test(tests, suite, line);
  test->exit_code = (int32_t)(strtoul(code, NULL, 10) % 256);
  if (strcmp(kind, "disabled") == 0) test->skipped = disabled;
  if (strcmp(kind, "broken") == 0) test->unjudged = rf_format("pytest cannot collect it");
}

bool rf_read_own_listing(const char *text, rf_suite *suite, rf_tests *tests) {
  size_t length = strlen(text);
  if (strcmp(text, "end\n") != 0 && (length < 5 || strcmp(text + length - 5, "\nend\n") != 0)) {
    return false;
  }
  RF_SCOPED char *copy = rf_format("%s", text);
  for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
    read_own_line(line, suite, tests);
  }
  return true;
}
