#include "supervisor/suites/discover.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/program/binary.h"
#include "supervisor/program/env_prefix.h"
#include "supervisor/program/test_command.h"
#include "supervisor/suites/listing.h"
#include "supervisor/suites/native.h"

enum { LISTING_LIMIT_S = 600 };

// As a program, as a module, or after a wrapper such as `uv run`.
static bool names_pytest(char *const *words) {
  for (; *words != NULL; words++) {
    bool is_named =
        fnmatch("@(pytest|py.test|-mpytest)?(-3*)", basename(*words), FNM_EXTMATCH) == 0;
    if (is_named && (strchr(*words, '/') == NULL || !rf_is_folder(*words))) return true;
  }
  return false;
}

rf_framework rf_guess_framework(char *const *words) {
  // CTest may name one large program thousands of times over.
  static char *last_path;
  static rf_framework last;
  char *path = rf_program_behind_env(words);
  if (path == NULL) return RF_NO_FRAMEWORK;
  if (last_path == NULL || strcmp(path, last_path) != 0) last = rf_framework_of_binary(path);
  free(last_path);
  last_path = path;
  return last == RF_NO_FRAMEWORK && names_pytest(words + rf_env_prefix_length(words)) ? RF_PYTEST
                                                                                      : last;
}

static rf_native_run run_with(const rf_suite *suite, const char *const *more, const char *listing) {
  rf_words words = rf_listing_words(suite->words, suite->framework);
  for (; *more != NULL; more++) rf_add_word(&words, *more);
  RF_SCOPED_BY(rf_free_list) char **items = words.items;
  return rf_run_natively(&(rf_native_command){.words = items,
                                              .framework = suite->framework,
                                              .listing = listing,
                                              .keeps_errors_apart = true,
                                              .limit_s = LISTING_LIMIT_S});
}

// $GTEST_OUTPUT would have the listing written over a report.
static bool list_googletest(rf_suite *suite, rf_tests *tests, rf_native_run *run) {
  *run = run_with(suite, (const char *[]){"--gtest_list_tests", "--gtest_output=", NULL}, NULL);
  if (run->status == 0) rf_read_googletest_listing(run->output, suite, tests);
  return run->status == 0;
}

// Version 2 exits with the number of tests. Version 3 refuses its option, on standard error.
static bool list_catch2(rf_suite *suite, rf_tests *tests, rf_native_run *run) {
  *run = run_with(suite, (const char *[]){"--list-test-names-only", NULL}, NULL);
  bool is_whole = WIFEXITED(run->status) && strstr(run->errors, "Error(s) in input") == NULL &&
                  (run->status == 0 || run->output[0] != '\0');
  if (strstr(run->errors, "--list-test-names-only") != NULL) {
    rf_free_native_run(run);
    *run = run_with(suite, (const char *[]){"--list-tests", "--verbosity", "quiet", NULL}, NULL);
    is_whole = run->status == 0;
  }
  if (is_whole) rf_read_catch2_listing(run->output, suite, tests);
  return is_whole;
}

static bool list_by_own_part(rf_suite *suite, rf_tests *tests, rf_native_run *run) {
  int file = memfd_create("listing", MFD_CLOEXEC);
  RF_SCOPED char *path = rf_format("/proc/%d/fd/%d", getpid(), file);
  *run = run_with(suite, (const char *[]){NULL}, path);
  RF_SCOPED char *text = rf_text_of_file(file);
  close(file);
  return rf_read_own_listing(text, suite, tests);
}

char *rf_discover_tests(rf_suite *suite, rf_tests *tests) {
  RF_SCOPED_BY(rf_free_native_run) rf_native_run run = {0};
  const char *program = suite->words[rf_env_prefix_length(suite->words)];
  rf_progress("listing the tests of %s", program);
  bool is_listed = suite->framework == RF_GOOGLETEST ? list_googletest(suite, tests, &run)
                   : suite->framework == RF_CATCH2   ? list_catch2(suite, tests, &run)
                                                     : list_by_own_part(suite, tests, &run);
  if (is_listed) return NULL;
  RF_SCOPED char *ending = rf_describe_ending(&run);
  RF_SCOPED char *said = rf_last_words_of(&run);
  return rf_format("%s did not list its %s tests, and %s\n%s", program,
                   rf_framework_name(suite->framework), ending, said);
}
