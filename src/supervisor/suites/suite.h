// The tests that `riffle test` searches. Each is a whole program, whose terms pick the test.
//
// discover.h and ctest.h list them, and selection.h keeps those that were asked for. lanes.h forks
// a process for each job. In each, lane.h gives its tests turns, at the pace of pace.h, and vet.h
// keeps a test that is simply broken from counting as a finding. rows.h and junit.h report.
#ifndef RIFFLE_SUPERVISOR_SUITES_SUITE_H
#define RIFFLE_SUPERVISOR_SUITES_SUITE_H

#include <jansson.h>

#include "protocol/terms.h"
#include "supervisor/program/program.h"

// One command, and what CTest says of it.
typedef struct {
  char **words;
  rf_framework framework;
  char *label;  // CTest's name for it, or NULL
  bool will_fail;
  char *pass_pattern, *fail_pattern, *skip_pattern;  // each may be NULL
  int32_t skip_exit;
  double timeout_s;  // or 0
  bool is_serial;    // it needs something that another such test may hold
  json_t *fixtures;  // the names of those that it requires, or NULL

  bool is_open;
  rf_program_target opened;
} rf_suite;

typedef struct {
  char *name;
  char *selector;
  rf_suite *suite;
  int32_t exit_code;    // that it is expected to end with
  const char *skipped;  // why it is not to be run, or NULL
  char *unjudged;       // why it cannot be, or NULL
} rf_listed_test;

typedef struct {
  rf_listed_test *items;
  size_t count;
  rf_suite **suites;
  size_t suite_count;
} rf_tests;

// It takes `words`.
rf_suite *rf_add_suite(rf_tests *tests, char **words);
// Named by its selector. The pointer lasts until the next is added.
rf_listed_test *rf_add_test(rf_tests *tests, rf_suite *suite, const char *selector);
// Makes each name printable, short enough for a case, and different from the others.
void rf_settle_names(rf_tests *tests);
void rf_free_test(rf_listed_test *test);
void rf_free_tests(rf_tests *tests);

// Adds the test to the terms. False if a case could not hold it.
bool rf_terms_for_test(const rf_listed_test *test, rf_terms *terms);

#endif
