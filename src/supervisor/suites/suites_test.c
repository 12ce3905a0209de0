#include <criterion/criterion.h>
#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "protocol/test_verdict.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/program/test_command.h"
#include "supervisor/suites/cmake_regex.h"
#include "supervisor/suites/ctest_environment.h"
#include "supervisor/suites/listing.h"
#include "supervisor/suites/pace.h"
#include "supervisor/suites/selection.h"

TestSuite(suites, .timeout = 300);

#define TESTS RF_SCOPED_BY(rf_free_tests) rf_tests

static rf_suite *suite_of(rf_tests *tests, rf_framework framework, const char *argument) {
  rf_words words = {0};
  rf_words_add(&words, rf_format("./suite"));
  if (argument != NULL) rf_add_word(&words, argument);
  rf_suite *suite = rf_add_suite(tests, words.items);
  suite->framework = framework;
  return suite;
}

// Skipped ones are in brackets.
static void expect_names(const rf_tests *tests, const char *expected) {
  RF_SCOPED char *names = rf_format("%s", "");
  for (size_t i = 0; i < tests->count; i++) {
    const rf_listed_test *test = &tests->items[i];
    rf_append(&names, test->skipped ? "(%s)|" : "%s|", test->name);
  }
  cr_expect_str_eq(names, expected);
}

// Of pieces that mean something to one parser or another, and any bytes between them.
static char *random_text(rf_random *dice, uint32_t most_pieces) {
  static const char *const pieces[] = {
      "\n",      "\n",    "  ", " ",           "Suite.",      "a",  "  # ", "%",
      "%4",      "\"#",   "\"", "[",           "]",           "\\", "\xc3", "é",
      "test 0 ", "end\n", "/",  ": Failure\n", ": FAILED:\n", "*"};
  char *text = rf_format("%s", "");
  for (uint32_t left = rf_random_below(dice, most_pieces); left > 0; left--) {
    if (rf_random_below(dice, 8) == 0) rf_append(&text, "%c", 1 + rf_random_below(dice, 255));
    rf_append(&text, "%s", pieces[rf_random_below(dice, RF_COUNT(pieces))]);
  }
  return text;
}

Test(suites, a_googletest_listing_is_told_from_what_main_prints) {
  TESTS tests = {0};
  rf_read_googletest_listing(
      "Running main() from gtest_main.cc.\n  indented\nA.\n  b\n  DISABLED_c\n"
      "Typed/0.  # TypeParam = std::pair<int, int>\n  d\nP/Q.\n  e/0  # GetParam() = \"x y\"\n"
      "I/DISABLED_R.\n  f/0\nNOT_DISABLED_S.\n  g\n  two words\n",
      suite_of(&tests, RF_GOOGLETEST, NULL), &tests);
  expect_names(&tests,
               "A.b|(A.DISABLED_c)|Typed/0.d|P/Q.e/0|(I/DISABLED_R.f/"
               "0)|NOT_DISABLED_S.g|NOT_DISABLED_S.two words|");
}

Test(suites, a_listing_that_is_cut_off_gives_no_test) {
  TESTS tests = {0};
  rf_suite *suite = suite_of(&tests, RF_CRITERION, "--filter=a/@(x|y)");
  cr_expect_not(rf_read_own_listing("test 0 a/x\ntest 0 a/append\n", suite, &tests));
  cr_expect(rf_read_own_listing("test 3 a/x[1]\ndisabled 0 a/y\ntest 0 a/z\nend\n", suite, &tests));
  expect_names(&tests, "a/x[1]|(a/y)|");
  cr_expect_eq(tests.items[0].exit_code, 3);
}

static void expect_case_to_keep(const rf_terms *terms) {
  RF_SCOPED_BY(rf_case_free) rf_case written = {0};
  rf_test_target(terms->test.name, written.target);
  cr_assert(strchr(written.target, '/') == NULL && strchr(".-", written.target[0]) == NULL);
  rf_terms_write(terms, &written);
  rf_capture capture;
  rf_case_write(&written, rf_capture_begin(&capture));
  RF_SCOPED char *text = rf_capture_end(&capture);
  RF_SCOPED_BY(rf_case_free) rf_case read = {0};
  rf_case_error error = {0};
  cr_assert_eq(rf_case_parse(text, strlen(text), &read, &error), RF_CASE_READ, "%s", error.text);
  rf_terms again;
  cr_assert_null(rf_terms_read(&again, &read));
  cr_assert(rf_terms_are_same(terms, &again), "%s", text);
}

Test(suites, any_listing_gives_different_names_that_a_case_keeps) {
  rf_random dice = {1};
  size_t kept = 0;
  for (int round = 0; round < 300; round++) {
    TESTS tests = {0};
    RF_SCOPED char *text = random_text(&dice, 120);
    rf_suite *suite = suite_of(&tests, RF_CATCH2, NULL);
    suite->fail_pattern = random_text(&dice, 10);
    rf_read_googletest_listing(text, suite, &tests);
    rf_read_catch2_listing(text, suite, &tests);
    rf_read_own_listing(text, suite, &tests);
    rf_settle_names(&tests);
    json_auto_t *names = json_object();
    for (size_t i = 0; i < tests.count; i++) {
      cr_assert_eq(json_object_set_new(names, tests.items[i].name, json_true()), 0);
      rf_terms terms = {0};
      if (!rf_terms_for_test(&tests.items[i], &terms)) continue;
      expect_case_to_keep(&terms);
      kept++;
    }
    cr_assert_eq(json_object_size(names), tests.count);
  }
  cr_expect_gt(kept, 1000);
}

Test(suites, a_name_too_long_for_a_case_is_shortened_and_stays_its_own) {
  TESTS tests = {0};
  rf_suite *suite = suite_of(&tests, RF_NO_FRAMEWORK, NULL);
  for (int i = 0; i < 2; i++) {
    RF_SCOPED char *name = rf_format("%0900d", i);
    rf_add_test(&tests, suite, name);
  }
  rf_settle_names(&tests);
  rf_terms terms = {0};
  cr_expect(rf_terms_for_test(&tests.items[1], &terms));
  cr_expect_null(strchr(terms.test.name, '('));
}

Test(suites, a_failure_is_one_line_with_its_place) {
  static const char *const samples[][2] = {
      {"[ RUN ]\n/a b/x.cc:3: Failure\nEqual:\n  n\n    Which is: 2\nx.cc:4: Failure\nnext\n",
       "x.cc:3: Equal: n; Which is: 2"},
      {"x.cc:3: Failure\nFailed\n[  FAILED  ] A.b\n", "x.cc:3: Failed"},
      {"..\n\nt.cpp:9: FAILED:\n  CHECK( a )\nwith expansion:\n  false\n\n===\n",
       "t.cpp:9: CHECK( a ); with expansion: false"},
      {"unknown file: Failure\nC++ exception", "unknown file: C++ exception"}};
  char message[RF_MESSAGE_SIZE];
  for (size_t i = 0; i < RF_COUNT(samples); i++) {
    cr_assert(rf_find_test_failure(samples[i][0], message));
    cr_expect_str_eq(message, samples[i][1]);
  }
  cr_expect_not(rf_find_test_failure("[  PASSED  ] Failure: none\n", message));
}

Test(suites, any_output_gives_a_message_with_no_control_character) {
  rf_random dice = {2};
  for (int round = 0; round < 1000; round++) {
    RF_SCOPED char *text = random_text(&dice, 40);
    RF_SCOPED char *output = rf_format("%s: Failure\n%0*d%s", text, round % 600, 0, text);
    RF_SCOPED char *message = rf_allocate(RF_MESSAGE_SIZE, 1);
    cr_assert(rf_find_test_failure(output, message));
    for (const char *at = message; *at != '\0'; at++) cr_assert_geq((unsigned char)*at, ' ');
  }
}

Test(suites, verdicts_are_as_ctest_gives_them) {
  const struct {
    rf_terms terms;
    int code;
    rf_test_verdict verdict;
  } samples[] = {
      {{0}, 1, RF_TEST_FAILED},
      {{.expected_exit = RF_ANY_ERROR}, 1, RF_TEST_PASSED},
      {{.expected_exit = RF_ANY_ERROR}, 0, RF_TEST_DID_NOT_FAIL},
      {{.test.pass_pattern = "do.e"}, 1, RF_TEST_PASSED},
      {{.test.pass_pattern = "other"}, 0, RF_TEST_PRINTED_WRONG},
      {{.test.pass_pattern = "all", .test.fail_pattern = "done"}, 0, RF_TEST_PRINTED_WRONG},
      {{.expected_exit = RF_ANY_ERROR, .test.fail_pattern = "done"}, 0, RF_TEST_PASSED},
      {{.test.skip_exit = 77}, 77, RF_TEST_SKIPPED},
      {{.test.skip_pattern = "^all"}, 1, RF_TEST_SKIPPED}};
  for (size_t i = 0; i < RF_COUNT(samples); i++) {
    cr_expect_eq(rf_judge_test(&samples[i].terms, samples[i].code, "all done\n"),
                 samples[i].verdict, "sample %zu", i);
  }
}

static bool cmake_matches(const char *expression, const char *text) {
  json_auto_t *expressions = json_pack("[s,s]", "^never$", expression);
  bool is_sound = true;
  RF_SCOPED char *pattern = rf_posix_pattern(expressions, &is_sound);
  cr_assert(is_sound, "%s", expression);
  rf_terms terms = {0};
  RF_SET_TEXT(terms.test.pass_pattern, pattern);
  return rf_judge_test(&terms, 0, text) == RF_TEST_PASSED;
}

Test(suites, cmakes_expressions_keep_their_meaning) {
  cr_expect(cmake_matches("a{2}", "a{2}") && !cmake_matches("a{2}", "aa"));
  cr_expect(cmake_matches("\\w\\.", "w.") && !cmake_matches("\\w\\.", "x."));
  cr_expect(cmake_matches("^[]{]+(x|y)$", "]{y") && !cmake_matches("[]{]", "\\"));
  rf_random dice = {3};
  for (int round = 0; round < 500; round++) {
    char text[12] = "";
    for (size_t i = 0; i + 1 < sizeof text; i++) text[i] = (char)(' ' + rf_random_below(&dice, 95));
    RF_SCOPED char *expression = NULL;
    rf_add_exact_match(&expression, text);
    cr_assert(cmake_matches(expression, text) && !cmake_matches(expression, text + 1), "%s", text);
  }
}

static void expect_words(rf_words words, const char *expected) {
  RF_SCOPED char *line = rf_shell_words((const char *const *)words.items);
  cr_expect_str_eq(line, expected);
  rf_free_list(&words.items);
}

Test(suites, ctests_changes_to_variables_apply_in_order) {
  setenv("OUTER", "o", 1);
  json_auto_t *properties =
      json_pack("{s:s,s:[s,s],s:[s,s,s,s,s,s]}", "WORKING_DIRECTORY", "/w", "ENVIRONMENT", "A=1=2",
                "B=b", "ENVIRONMENT_MODIFICATION", "B=set:x", "B=reset:", "B=cmake_list_append:c",
                "C=unset:", "OUTER=path_list_prepend:/p", "A=string_append:3");
  expect_words(rf_ctest_words(properties, NULL), "env -C /w -u C A=1=23 'B=b;c' OUTER=/p:o");
}

Test(suites, wrappers_that_set_a_folder_or_variables_become_one) {
  json_auto_t *properties =
      json_pack("{s:s,s:[s]}", "WORKING_DIRECTORY", "/w", "ENVIRONMENT", "A=1");
  static const char *const rows[][2] = {
      {"['/bin/cmake','-E','env','--unset=A','B=2','--modify','B=string_append:3','--','./"
       "t','C=4']",
       "env -C /w -u A B=23 ./t C=4"},
      {"['cmake','-E','chdir','sub','env','-u','X','-C','deep','A=2','t']",
       "env -C /w/sub/deep -u X A=2 t"},
      {"['cmake','-E','chdir','/o','env','B=1','-i','t']", "env -C /o A=1 env B=1 -i t"},
      {"['cmake','-E','env','B=1']", "env -C /w A=1 cmake -E env B=1"},
      {"['cmake','-E','touch','t']", "env -C /w A=1 cmake -E touch t"}};
  for (size_t i = 0; i < RF_COUNT(rows); i++) {
    RF_SCOPED char *text = rf_format("%s", rows[i][0]);
    for (char *at = text; (at = strchr(at, '\'')) != NULL;) *at = '"';
    json_auto_t *command = json_loads(text, 0, NULL);
    expect_words(rf_ctest_words(properties, command), rows[i][1]);
  }
}

Test(suites, catch2_tests_that_differ_only_in_case_are_not_judged) {
  TESTS tests = {0};
  rf_read_catch2_listing("Sells\nbuys\nsells\n", suite_of(&tests, RF_CATCH2, NULL), &tests);
  cr_expect(tests.items[0].unjudged && !tests.items[1].unjudged && tests.items[2].unjudged);
}

Test(suites, a_tests_command_has_no_other_choice_of_tests) {
  char *catch2[] = {"env", "A=b", "./suite", "[fast],x", "-r", "xml", "--out=r.xml", "-s", NULL};
  expect_words(rf_test_words(catch2, &(rf_test_terms){.framework = RF_CATCH2, .selector = "a, b"}),
               "env A=b ./suite -s 'a\\, b'");
  expect_words(rf_listing_words(catch2, RF_CATCH2), "env A=b ./suite '[fast],x' -s");
  char *google[] = {"./suite", "--gtest_output=xml:r.xml", "--gtest_filter=*", NULL};
  expect_words(
      rf_test_words(google, &(rf_test_terms){.framework = RF_GOOGLETEST, .selector = "A.b-c:d"}),
      "./suite '--gtest_filter=A.b?c?d'");
  char *criterion[] = {"./suite", "--filter", "a/*", "-j1", NULL};
  expect_words(
      rf_test_words(criterion, &(rf_test_terms){.framework = RF_CRITERION, .selector = "a/b[2]"}),
      "./suite -j1 --filter=a/b");
}

static void expect_selected(char *wanted, char *unwanted, const char *shard, const char *expected) {
  TESTS tests = {0};
  rf_read_catch2_listing("a.b\na.b2\nc[1]\nc1\nd*\ndd\n", suite_of(&tests, RF_CATCH2, NULL),
                         &tests);
  rf_selection selection = {{&wanted, wanted != NULL}, {&unwanted, unwanted != NULL}};
  cr_assert(shard == NULL || rf_parse_shard(shard, &selection));
  rf_select_tests(&selection, &tests);
  expect_names(&tests, expected);
}

Test(suites, a_pattern_is_a_name_before_it_is_anything_else) {
  expect_selected("a.b", NULL, NULL, "a.b|");
  expect_selected("d*", NULL, NULL, "d*|");
  expect_selected(".b", NULL, NULL, "a.b|a.b2|");
  expect_selected("?[1]", NULL, NULL, "c[1]|");
  expect_selected(NULL, "?*1*", NULL, "a.b|a.b2|d*|dd|");
}

Test(suites, shards_share_out_what_the_filter_leaves) {
  expect_selected(NULL, "a.b", "1/2", "a.b2|c1|dd|");
  expect_selected(NULL, "a.b", "2/2", "c[1]|d*|");
  static const char *const bad[] = {
      "0/2", "3/2", "1", "1/", "-1/2", "1/2 ", "1/99999999999999999999"};
  for (size_t i = 0; i < RF_COUNT(bad); i++)
    cr_expect_not(rf_parse_shard(bad[i], &(rf_selection){0}));
}

// Each run takes a millisecond, and is new until the test has shown all that it has.
static void take_turn(rf_pace *pace, uint64_t interleavings) {
  uint64_t runs = pace->runs + rf_next_turn_runs(pace);
  rf_note_turn(pace, runs, runs < interleavings ? runs : interleavings, (double)runs / 1000);
}

Test(suites, time_goes_to_the_test_that_shows_new_interleavings) {
  rf_pace rich = {0};
  rf_pace poor = {0};
  while (rich.seconds + poor.seconds < 30) {
    bool is_richs_turn = rf_time_served(&rich) <= rf_time_served(&poor);
    take_turn(is_richs_turn ? &rich : &poor, is_richs_turn ? UINT64_MAX : 100);
  }
  cr_expect_gt(rich.seconds, 20 * poor.seconds);
  cr_expect_gt(poor.runs, 200);
  cr_expect_not(rf_is_dry(&rich) || rf_is_dry(&poor));
  while (poor.runs < 4000) take_turn(&poor, 100);
  cr_expect(rf_is_dry(&poor));
}
