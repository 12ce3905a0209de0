#include "supervisor/suites/suite.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/files.h"

rf_suite *rf_add_suite(rf_tests *tests, char **words) {
  rf_suite *suite = rf_allocate(1, sizeof *suite);
  suite->words = words;
  tests->suites = rf_grow(tests->suites, tests->suite_count, sizeof(rf_suite *));
  return tests->suites[tests->suite_count++] = suite;
}

rf_listed_test *rf_add_test(rf_tests *tests, rf_suite *suite, const char *selector) {
  tests->items = rf_grow(tests->items, tests->count, sizeof *tests->items);
  rf_listed_test *test = &tests->items[tests->count++];
  *test = (rf_listed_test){
      .name = rf_format("%s", selector), .selector = rf_format("%s", selector), .suite = suite};
  return test;
}

static void rename_test(rf_listed_test *test, char *name) {
  free(test->name);
  test->name = name;
}

static bool is_utf8(const char *text) {
  json_auto_t *string = json_string(text);
  return string != NULL;
}

static void make_printable(char *name) {
  bool keeps_high_bytes = is_utf8(name);
  for (unsigned char *at = (unsigned char *)name; *at != '\0'; at++) {
    if (*at < ' ' || *at == 0x7f || (*at > 0x7f && !keeps_high_bytes)) *at = '?';
  }
}

static bool leaves_room_for_a_number(const char *name) {
  RF_SCOPED char *numbered = rf_format("%s (1000000)", name);
  return rf_fits_test_option(numbered);
}

static void shorten(rf_listed_test *test) {
  enum { KEPT_BYTES = 150 };
  if (leaves_room_for_a_number(test->name)) return;
  int kept = KEPT_BYTES;
  while ((test->name[kept] & 0xc0) == 0x80) kept--;
  uint32_t hash = (uint32_t)rf_scramble(rf_hash_text(0, test->name));
  rename_test(test, rf_format("%.*s...%08x", kept, test->name, hash));
}

void rf_settle_names(rf_tests *tests) {
  json_auto_t *taken = json_object();
  for (size_t i = 0; i < tests->count; i++) {
    rf_listed_test *test = &tests->items[i];
    make_printable(test->name);
    shorten(test);
    RF_SCOPED char *plain = rf_format("%s", test->name);
    for (int number = 2; !test->name[0] || json_object_get(taken, test->name) != NULL; number++) {
      rename_test(test, rf_format("%s (%d)", plain, number));
    }
    json_object_set_new(taken, test->name, json_true());
  }
}

void rf_free_test(rf_listed_test *test) {
  free(test->name);
  free(test->selector);
  free(test->unjudged);
}

static void free_suite(rf_suite *suite) {
  rf_free_list(&suite->words);
  free(suite->label);
  free(suite->pass_pattern);
  free(suite->fail_pattern);
  free(suite->skip_pattern);
  json_decref(suite->fixtures);
  rf_close_program(&suite->opened);
  free(suite);
}

void rf_free_tests(rf_tests *tests) {
  for (size_t i = 0; i < tests->count; i++) rf_free_test(&tests->items[i]);
  for (size_t i = 0; i < tests->suite_count; i++) free_suite(tests->suites[i]);
  free(tests->items);
  free(tests->suites);
  *tests = (rf_tests){0};
}

static bool set_text(char field[RF_MESSAGE_SIZE], const char *text) {
  rf_copy_text(field, RF_MESSAGE_SIZE, text != NULL ? text : "");
  return text == NULL || rf_fits_test_option(text);
}

bool rf_terms_for_test(const rf_listed_test *test, rf_terms *terms) {
  const rf_suite *suite = test->suite;
  rf_test_terms *own = &terms->test;
  terms->expected_exit = suite->will_fail ? RF_ANY_ERROR : test->exit_code;
  own->framework = suite->framework;
  own->skip_exit = suite->skip_exit;
  return set_text(own->name, test->name) &&
         set_text(own->selector, own->framework != RF_NO_FRAMEWORK ? test->selector : test->name) &&
         set_text(own->pass_pattern, suite->pass_pattern) &&
         set_text(own->fail_pattern, suite->fail_pattern) &&
         set_text(own->skip_pattern, suite->skip_pattern);
}
