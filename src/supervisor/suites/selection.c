#include "supervisor/suites/selection.h"

#include <fnmatch.h>
#include <string.h>

#include "supervisor/report/report.h"

bool rf_parse_shard(const char *text, rf_selection *selection) {
  if (fnmatch("+([0-9])/+([0-9])", text, FNM_EXTMATCH) != 0) return false;
  unsigned long shard = strtoul(text, NULL, 10);
  unsigned long shards = strtoul(strchr(text, '/') + 1, NULL, 10);
  if (shard < 1 || shard > shards || shards > RF_MAX_NIGHT_SHARDS) return false;
  selection->shard = (uint32_t)shard;
  selection->shards = (uint32_t)shards;
  return true;
}

static bool is_a_name(const char *pattern, const rf_tests *tests) {
  for (size_t i = 0; i < tests->count; i++) {
    if (strcmp(tests->items[i].name, pattern) == 0) return true;
  }
  return false;
}

// Brackets are plain, since names have them.
static char *glob_of(const char *pattern, const rf_tests *tests) {
  bool is_exact = is_a_name(pattern, tests);
  const char *margin = is_exact || strpbrk(pattern, "*?") != NULL ? "" : "*";
  char *glob = rf_format("%s", margin);
  for (const char *at = pattern; *at != '\0'; at++) {
    rf_append(&glob, "%s%c", strchr(is_exact ? "[\\*?" : "[\\", *at) != NULL ? "\\" : "", *at);
  }
  rf_append(&glob, "%s", margin);
  return glob;
}

// Sets the mark of each test that matches, and gives how many do.
static size_t mark(const char *pattern, const rf_tests *tests, bool *marks, bool value) {
  RF_SCOPED char *glob = glob_of(pattern, tests);
  size_t count = 0;
  for (size_t i = 0; i < tests->count; i++) {
    if (fnmatch(glob, tests->items[i].name, 0) != 0) continue;
    marks[i] = value;
    count++;
  }
  return count;
}

const char *rf_idle_pattern(const rf_selection *selection, const rf_tests *tests) {
  RF_SCOPED bool *unused = rf_allocate(tests->count, sizeof *unused);
  for (size_t i = 0; i < selection->wanted.count; i++) {
    if (mark(selection->wanted.items[i], tests, unused, true) == 0)
      return selection->wanted.items[i];
  }
  return NULL;
}

// Shards take tests in turn, since neighbours are alike in cost.
void rf_select_tests(const rf_selection *selection, rf_tests *tests) {
  RF_SCOPED bool *is_wanted = rf_allocate(tests->count, sizeof *is_wanted);
  if (selection->wanted.count == 0) mark("", tests, is_wanted, true);
  for (size_t i = 0; i < selection->wanted.count; i++) {
    mark(selection->wanted.items[i], tests, is_wanted, true);
  }
  for (size_t i = 0; i < selection->unwanted.count; i++) {
    mark(selection->unwanted.items[i], tests, is_wanted, false);
  }
  size_t kept = 0;
  for (size_t i = 0, dealt = 0; i < tests->count; i++) {
    if (is_wanted[i] &&
        (selection->shards == 0 || dealt++ % selection->shards + 1 == selection->shard)) {
      tests->items[kept++] = tests->items[i];
    } else {
      rf_free_test(&tests->items[i]);
    }
  }
  tests->count = kept;
}
