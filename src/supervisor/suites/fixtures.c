#include "supervisor/suites/fixtures.h"

#include "base/memory.h"
#include "supervisor/report/fields.h"
#include "supervisor/suites/cmake_regex.h"

static bool names_any(const json_t *properties, const char *key, const json_t *needed) {
  RF_EACH(name, properties, key) {
    if (json_is_string(name) && json_object_get(needed, json_string_value(name))) return true;
  }
  return false;
}

static void add_names(json_t *needed, const json_t *names) {
  for (size_t i = 0; i < json_array_size(names); i++) {
    json_object_set_new(needed, json_string_value(json_array_get(names, i)), json_true());
  }
}

// With those that they require in turn.
static json_t *needed_by(const rf_ctest *build, const rf_tests *tests) {
  json_t *needed = json_object();
  for (size_t i = 0; i < tests->count; i++) {
    const rf_listed_test *test = &tests->items[i];
    if (test->skipped == NULL) add_names(needed, test->suite->fixtures);
  }
  for (size_t before = 0; before != json_object_size(needed);) {
    before = json_object_size(needed);
    const char *name = NULL;
    const json_t *properties = NULL;
    json_object_foreach(build->fixture_tests, name, properties) {
      if (!names_any(properties, "FIXTURES_SETUP", needed)) continue;
      add_names(needed, json_object_get(properties, "FIXTURES_REQUIRED"));
    }
  }
  return needed;
}

// Runs the tests that have a needed fixture under `key`, and no others.
static bool run_stage(const rf_ctest *build, const rf_tests *tests, const char *key,
                      const char *doing) {
  json_auto_t *needed = needed_by(build, tests);
  RF_SCOPED char *expression = NULL;
  const char *name = NULL;
  const json_t *properties = NULL;
  json_object_foreach(build->fixture_tests, name, properties) {
    if (names_any(properties, key, needed)) rf_add_exact_match(&expression, name);
  }
  if (expression == NULL) return true;
  rf_progress("%s fixtures", doing);
  RF_SCOPED_BY(rf_free_native_run) rf_native_run run = rf_run_ctest(
      build, (const char *[]){"--output-on-failure", "-FA", ".*", "-R", expression, NULL});
  if (run.status == 0) return true;
  RF_SCOPED char *said = rf_last_words_of(&run);
  rf_complain("ctest failed in %s the fixtures", doing);
  fputs(said, stderr);
  return false;
}

void rf_set_up_fixtures(const rf_ctest *build, rf_tests *tests) {
  if (run_stage(build, tests, "FIXTURES_SETUP", "setting up")) return;
  for (size_t i = 0; i < tests->count; i++) {
    rf_listed_test *test = &tests->items[i];
    if (json_array_size(test->suite->fixtures) == 0 || test->skipped || test->unjudged) continue;
    test->unjudged = rf_format("the fixtures could not be set up");
  }
}

bool rf_clean_up_fixtures(const rf_ctest *build, const rf_tests *tests) {
  return run_stage(build, tests, "FIXTURES_CLEANUP", "cleaning up");
}
