#include "supervisor/suites/ctest.h"

#include <math.h>
#include <string.h>

#include "supervisor/files.h"
#include "supervisor/report/fields.h"
#include "supervisor/suites/cmake_regex.h"
#include "supervisor/suites/ctest_environment.h"
#include "supervisor/suites/discover.h"

rf_native_run rf_run_ctest(const rf_ctest *build, const char *const *words) {
  rf_words all = {0};
  const char *start[] = {"env",         "-C", build->folder, "ctest", build->config ? "-C" : NULL,
                         build->config, NULL};
  for (const char **word = start; *word != NULL; word++) rf_words_add(&all, (char *)*word);
  for (; *words != NULL; words++) rf_words_add(&all, (char *)*words);
  RF_SCOPED char **items = all.items;
  return rf_run_natively(&(rf_native_command){
      .words = items, .keeps_errors_apart = true, .leaves_processes = true, .limit_s = INFINITY});
}

void rf_free_ctest(rf_ctest *build) {
  json_decref(build->fixture_tests);
}

static json_t *properties_of(const json_t *entry) {
  json_t *properties = json_object();
  RF_EACH(each, entry, "properties") {
    json_object_set(properties, rf_field_text(each, "name"), json_object_get(each, "value"));
  }
  return properties;
}

// False if it has an expression that cannot be matched.
static bool read_properties(rf_suite *suite, const json_t *properties) {
  bool is_sound = true;
  suite->will_fail = rf_field_flag(properties, "WILL_FAIL");
  suite->pass_pattern =
      rf_posix_pattern(json_object_get(properties, "PASS_REGULAR_EXPRESSION"), &is_sound);
  suite->fail_pattern =
      rf_posix_pattern(json_object_get(properties, "FAIL_REGULAR_EXPRESSION"), &is_sound);
  suite->skip_pattern =
      rf_posix_pattern(json_object_get(properties, "SKIP_REGULAR_EXPRESSION"), &is_sound);
  suite->skip_exit = (int32_t)(rf_field_count(properties, "SKIP_RETURN_CODE") % 256);
  suite->timeout_s = json_number_value(json_object_get(properties, "TIMEOUT"));
  suite->is_serial =
      rf_field_flag(properties, "RUN_SERIAL") || rf_field_length(properties, "RESOURCE_LOCK") > 0;
  suite->fixtures = json_incref(json_object_get(properties, "FIXTURES_REQUIRED"));
  return is_sound;
}

// As gtest_discover_tests writes it, which saves a listing for each.
static const char *only_googletest(const rf_suite *suite) {
  const char *name = NULL;
  for (char **word = suite->words; *word != NULL && suite->framework == RF_GOOGLETEST; word++) {
    if (strstr(*word, "--gtest_filter=") == *word) name = strchr(*word, '=') + 1;
  }
  return name != NULL && name[0] != '\0' && strpbrk(name, "*?:-") == NULL ? name : NULL;
}

// What is expected of the whole command cannot be asked of each test in it.
static void add_tests_inside(rf_suite *suite, rf_tests *tests) {
  suite->framework = rf_guess_framework(suite->words);
  const char *only = only_googletest(suite);
  if (only != NULL) {
    rf_add_test(tests, suite, only);
  } else if (suite->framework != RF_NO_FRAMEWORK && !suite->will_fail && !suite->pass_pattern) {
    free(rf_discover_tests(suite, tests));
  }
}

static void add_runnable(rf_suite *suite, rf_tests *tests) {
  size_t first = tests->count;
  add_tests_inside(suite, tests);
  if (tests->count == first) {
    suite->framework = RF_NO_FRAMEWORK;
    rf_add_test(tests, suite, suite->label);
  }
  for (size_t i = first; i < tests->count; i++) {
    rf_listed_test *test = &tests->items[i];
    free(test->name);
    test->name = tests->count == first + 1 ? rf_format("%s", suite->label)
                                           : rf_format("%s/%s", suite->label, test->selector);
  }
}

static bool is_riffles_own(const json_t *entry) {
  const json_t *program = json_array_get(json_object_get(entry, "command"), 0);
  return json_is_string(program) && strcmp(basename(json_string_value(program)), "riffle") == 0;
}

static bool is_fixture(const json_t *properties) {
  return rf_field_length(properties, "FIXTURES_SETUP") > 0 ||
         rf_field_length(properties, "FIXTURES_CLEANUP") > 0;
}

static void add_entry(rf_ctest *build, const json_t *entry, rf_tests *tests) {
  json_auto_t *properties = properties_of(entry);
  const char *name = rf_field_text(entry, "name");
  rf_suite *suite =
      rf_add_suite(tests, rf_ctest_words(properties, json_object_get(entry, "command")).items);
  suite->label = rf_format("%s", name);
  bool is_sound = read_properties(suite, properties);
  if (rf_field_flag(properties, "DISABLED")) {
    rf_add_test(tests, suite, name)->skipped = "it is disabled";
  } else if (is_fixture(properties)) {
    json_object_set(build->fixture_tests, name, properties);
    rf_add_test(tests, suite, name)->skipped = "it sets up or cleans up for others";
  } else if (rf_field_length(entry, "command") == 0) {
    rf_add_test(tests, suite, name)->unjudged = rf_format(
        "CTest has no program for it: build it%s", build->config ? "" : ", or give --config");
  } else if (!is_sound) {
    rf_add_test(tests, suite, name)->unjudged =
        rf_format("riffle cannot read one of its regular expressions");
  } else {
    add_runnable(suite, tests);
  }
}

rf_exit rf_list_ctest(rf_ctest *build, rf_tests *tests) {
  if (!rf_folder_has(build->folder, "CTestTestfile.cmake")) {
    return rf_complain(
        "%s has no CTestTestfile.cmake: give the build folder of a CMake project "
        "that calls enable_testing()",
        build->folder);
  }
  RF_SCOPED_BY(rf_free_native_run) rf_native_run run =
      rf_run_ctest(build, (const char *[]){"--show-only=json-v1", NULL});
  json_auto_t *listed = run.status == 0 ? json_loads(run.output, 0, NULL) : NULL;
  if (!json_is_array(json_object_get(listed, "tests"))) {
    RF_SCOPED char *ending = rf_describe_ending(&run);
    RF_SCOPED char *said = rf_last_words_of(&run);
    rf_complain("could not judge: ctest did not list the tests of %s, and %s", build->folder,
                ending);
    fputs(said, stderr);
    return RF_EXIT_UNJUDGED;
  }
  build->fixture_tests = json_object();
  RF_EACH(entry, listed, "tests") {
    if (!is_riffles_own(entry) && !rf_interrupted()) add_entry(build, entry, tests);
  }
  return RF_EXIT_CLEAN;
}
