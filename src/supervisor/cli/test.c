// riffle test
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "supervisor/cli/filter.h"
#include "supervisor/cli/terms.h"
#include "supervisor/files.h"
#include "supervisor/program/env_prefix.h"
#include "supervisor/search/journal.h"
#include "supervisor/suites/discover.h"
#include "supervisor/suites/fixtures.h"
#include "supervisor/suites/junit.h"
#include "supervisor/suites/lanes.h"
#include "supervisor/suites/rows.h"
#include "supervisor/suites/selection.h"

static rf_selection selection;
static rf_framework framework;
static rf_ctest build;  // with no folder, for a suite
static const char *junit_path;
static bool only_lists;

static rf_exit refuse_unknown(const char *program) {
  return rf_complain(
      "%s is not pytest, and has no GoogleTest, Catch2 or shared Criterion in it. If it is a "
      "wrapper "
      "of a suite, give --framework. If it is one test, use `riffle run`",
      program);
}

static rf_exit open_suite(rf_suite *suite, bool real_files) {
  RF_SCOPED char *problem = NULL;
  rf_exit exit = rf_open_program(&suite->opened, suite->words, real_files, &problem);
  suite->is_open = exit == RF_EXIT_CLEAN;
  if (!suite->is_open)
    rf_complain("%s%s", exit == RF_EXIT_USAGE ? "" : "could not judge: ", problem);
  return exit;
}

static rf_exit list_suite(const rf_arguments *arguments, rf_tests *tests) {
  rf_words words = {0};
  for (char **word = arguments->program; *word != NULL; word++) {
    rf_add_word(&words, *word);
  }
  rf_suite *suite = rf_add_suite(tests, words.items);
  rf_exit exit = open_suite(suite, arguments->options.real_files);
  if (exit != RF_EXIT_CLEAN) return exit;
  if (!rf_check_search(&arguments->options, &suite->opened.target)) return RF_EXIT_USAGE;
  suite->framework = framework != RF_NO_FRAMEWORK ? framework : rf_guess_framework(suite->words);
  if (suite->framework == RF_NO_FRAMEWORK) return refuse_unknown(suite->opened.program.tested);
  RF_SCOPED char *problem = rf_discover_tests(suite, tests);
  if (problem == NULL) return RF_EXIT_CLEAN;
  rf_complain("could not judge: %.*s", (int)strlen(problem) - 1, problem);
  return RF_EXIT_UNJUDGED;
}

static rf_exit list_build(const rf_arguments *arguments, rf_tests *tests) {
  build.folder = arguments->operands[0];
  if (!rf_is_folder(build.folder)) {
    return rf_complain("%s is no folder. A suite goes after \"--\": riffle test -- ./suite",
                       build.folder);
  }
  if (framework != RF_NO_FRAMEWORK) return rf_complain("--framework is for a suite after \"--\"");
  const rf_options *options = &arguments->options;
  bool is_fit = rf_check_filter(&options->filter, NULL) &&
                rf_check_terms(&options->workers.terms, &(rf_target){0});
  return is_fit ? rf_list_ctest(&build, tests) : RF_EXIT_USAGE;
}

static rf_exit choose_tests(const rf_arguments *arguments, rf_tests *tests) {
  if (arguments->operand_count + (arguments->program != NULL) != 1) {
    return rf_complain(
        "test takes a build folder, or a suite after \"--\": riffle test -- ./suite");
  }
  if (arguments->program != NULL && build.config != NULL) {
    return rf_complain("--config is for a build folder");
  }
  rf_exit exit = (arguments->program != NULL ? list_suite : list_build)(arguments, tests);
  if (exit != RF_EXIT_CLEAN) return exit;
  rf_settle_names(tests);
  const char *idle = rf_idle_pattern(&selection, tests);
  if (idle != NULL) rf_complain("no test matches --filter \"%s\": --list names them", idle);
  rf_select_tests(&selection, tests);
  return rf_interrupted() || idle != NULL ? RF_EXIT_UNJUDGED : RF_EXIT_CLEAN;
}

static rf_exit print_names(const rf_tests *tests, bool json) {
  rf_text();
  for (size_t i = 0; i < tests->count; i++) {
    const rf_listed_test *test = &tests->items[i];
    if (json) {
      rf_json_print(json_pack("{s:s}", "target", test->name), RF_JSON_DIGITS);
    } else {
      puts(test->name);
    }
  }
  return RF_EXIT_CLEAN;
}

static bool save_junit(FILE *file, const json_t *results, const rf_arguments *arguments) {
  char **suite = arguments->program;
  rf_write_tests_as_junit(results, suite ? basename(suite[rf_env_prefix_length(suite)]) : "ctest",
                          file);
  if (fflush(file) == 0 && !ferror(file)) return true;
  rf_complain("cannot write %s: %s", junit_path, strerror(errno));
  return false;
}

static rf_exit sum_up(const json_t *results) {
  if (json_array_size(results) > 0) return rf_say_rows(results);
  rf_complain("could not judge: there is no test to search%s",
              selection.shards > 1 ? " in this shard" : "");
  return RF_EXIT_UNJUDGED;
}

static rf_exit search(rf_arguments *arguments, rf_tests *tests, FILE *junit) {
  rf_options *options = &arguments->options;
  options->output.journal = rf_journal_open("test", options->output.folder, options->budget.seed);
  if (options->output.journal == NULL) return RF_EXIT_USAGE;
  rf_say("test, seed %" PRIu64 ": %zu test%s\n", options->budget.seed, tests->count,
         rf_plural(tests->count));
  rf_set_up_fixtures(&build, tests);
  bool is_whole = true;
  json_auto_t *results = rf_search_tests(tests, options, &is_whole);
  is_whole &= rf_clean_up_fixtures(&build, tests);
  is_whole &= rf_journal_close(options->output.journal);
  if (junit != NULL) is_whole &= save_junit(junit, results, arguments);
  return rf_worse_exit(sum_up(results), is_whole ? RF_EXIT_CLEAN : RF_EXIT_UNJUDGED);
}

static void close_file(FILE **file) {
  if (*file != NULL) fclose(*file);
}

// It is emptied first, so that an earlier green cannot stand in for this search.
static FILE *open_junit(void) {
  RF_SCOPED char *folder = rf_format("%.*s.", (int)(basename(junit_path) - junit_path), junit_path);
  FILE *file = rf_make_folders(folder) ? fopen(junit_path, "we") : NULL;
  if (file == NULL) rf_complain("cannot write %s: %s", junit_path, strerror(errno));
  return file;
}

static rf_exit run(rf_arguments *arguments) {
  RF_SCOPED_BY(close_file) FILE *junit = NULL;
  if (junit_path != NULL && !only_lists && (junit = open_junit()) == NULL) return RF_EXIT_USAGE;
  rf_catch_interrupts();
  RF_SCOPED_BY(rf_free_tests) rf_tests tests = {0};
  rf_exit exit = choose_tests(arguments, &tests);
  if (exit == RF_EXIT_CLEAN && only_lists) {
    exit = print_names(&tests, arguments->options.output.json);
  } else if (exit == RF_EXIT_CLEAN) {
    bool can_run = arguments->options.real_files || rf_can_keep_files_apart();
    exit = can_run ? search(arguments, &tests, junit) : RF_EXIT_UNJUDGED;
  }
  rf_free_ctest(&build);
  return exit;
}

static bool add_pattern(rf_words *patterns, const char *option, const char *value) {
  if (value[0] == '\0') rf_complain("--%s takes a test's name, or a pattern with * and ?", option);
  rf_words_add(patterns, (char *)value);
  return value[0] != '\0';
}

static bool set_filter(const char *value) {
  return add_pattern(&selection.wanted, "filter", value);
}

static bool set_exclude(const char *value) {
  return add_pattern(&selection.unwanted, "exclude", value);
}

static bool set_shard(const char *value) {
  if (rf_parse_shard(value, &selection)) return true;
  rf_complain("--shard takes I/N, such as 1/4, with I from 1 to N and N up to 1024, not \"%s\"",
              value);
  return false;
}

static bool set_framework(const char *value) {
  if (rf_framework_parse(value, &framework) && framework != RF_NO_FRAMEWORK) return true;
  rf_complain("--framework takes " RF_FRAMEWORK_LIST ", not \"%s\"", value);
  return false;
}

// With the file's name forgotten, `--junit ./suite` would write over the suite.
static bool set_junit(const char *value) {
  junit_path = value;
  struct stat status;
  if (stat(value, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return true;
  size_t size = 0;
  RF_SCOPED char *old = rf_read_file(value, INT32_MAX, &size);
  bool is_junit = old != NULL && old[0] == '<' && strstr(old, "<testsuite") != NULL;
  if (!is_junit) rf_complain("--junit would write over %s, which is no JUnit file", value);
  return is_junit;
}

static const rf_option filter_option = {
    "filter", "PATTERN", "a name, a part of one, or a pattern with * and ?; may be repeated",
    .set = set_filter};
static const rf_option exclude_option = {
    "exclude", "PATTERN", "leave out such tests; may be repeated", .set = set_exclude};
static const rf_option shard_option = {"shard", "I/N", "only the Ith of N shares, from 1",
                                       .set = set_shard};
static const rf_option list_option = {"list", NULL, "print the tests' names, and search none",
                                      .on = &only_lists};
static const rf_option junit_option = {"junit", "FILE", "write a JUnit case for each test",
                                       .set = set_junit};
static const rf_option framework_option = {
    "framework", "NAME", RF_FRAMEWORK_LIST ", behind a wrapper", .set = set_framework};
static const rf_option config_option = {"config", "NAME", "the configuration, as for ctest -C",
                                        .text = &build.config};
static const rf_option runs_option = {"runs", "N", "for each test",
                                      .large_count = &rf_asked.budget.runs};

const rf_command rf_test_command = {
    .name = "test",
    .operands = "BUILD_DIR | -- SUITE [ARGS...]",
    .summary = "search each test of a suite, or of a CMake build",
    .details =
        "Lists the tests of a GoogleTest, Catch2 or Criterion program, of pytest, or of all that\n"
        "CTest knows, and searches the schedules of each by itself. A test that starts no thread\n"
        "is skipped. The time goes to those that keep showing new interleavings: by default a\n"
        "second for each, and 10 s at least. See docs/suites.md.",
    .options = (const rf_option *const[]){&filter_option,
                                          &exclude_option,
                                          &shard_option,
                                          &list_option,
                                          &rf_time_option,
                                          &runs_option,
                                          &rf_seed_option,
                                          &rf_jobs_option,
                                          RF_FAULT_OPTIONS,
                                          &rf_out_option,
                                          &junit_option,
                                          &rf_json_option,
                                          &rf_only_option,
                                          &rf_ignore_option,
                                          &rf_keep_going_option,
                                          &rf_strategy_option,
                                          &rf_max_delay_option,
                                          &rf_memory_option,
                                          &rf_no_shrink_option,
                                          &rf_real_files_option,
                                          &framework_option,
                                          &config_option,
                                          NULL},
    .takes_program = true,
    .run = run};
