// One test of a suite. A case keeps all this as options, so it picks its own test from the suite
// that it is replayed on, and judges it as the search did.
#ifndef RIFFLE_PROTOCOL_TEST_H
#define RIFFLE_PROTOCOL_TEST_H

#include "protocol/case.h"

typedef enum {
  RF_NO_FRAMEWORK,  // the whole command is the test
  RF_GOOGLETEST,
  RF_CATCH2,
  RF_CRITERION,
  RF_PYTEST,
  RF_FRAMEWORK_COUNT
} rf_framework;

#define RF_FRAMEWORK_LIST "googletest, catch2, criterion or pytest"
#define RF_TEST_OPTION "test"

// These are for the parts that riffle adds to Criterion and pytest, where they run natively: the
// file in which to list the tests, and the test to run.
#define RF_LISTING_VARIABLE "RIFFLE_TEST_LISTING"
#define RF_SELECTOR_VARIABLE "RIFFLE_TEST"

typedef struct {
  char name[RF_MESSAGE_SIZE];  // empty if the subject is no test
  rf_framework framework;
  char selector[RF_MESSAGE_SIZE];  // the framework's own name for it
  // CTest's, as POSIX extended expressions; or empty.
  char pass_pattern[RF_MESSAGE_SIZE], fail_pattern[RF_MESSAGE_SIZE], skip_pattern[RF_MESSAGE_SIZE];
  int32_t skip_exit;  // or 0
} rf_test_terms;

static inline bool rf_is_test(const rf_test_terms *test) {
  return test->name[0] != '\0';
}

// Whether the program asks which test to run once it has started, so that tests can share a worker.
static inline bool rf_chooses_late(rf_framework framework) {
  return framework == RF_CRITERION || framework == RF_PYTEST;
}

const char *rf_framework_name(rf_framework framework);
bool rf_framework_parse(const char *name, rf_framework *framework);

// As rf_terms_set.
const char *rf_test_terms_set(rf_test_terms *test, const char *name, const char *value);
void rf_test_terms_write(const rf_test_terms *test, rf_case *written);
bool rf_tests_are_same(const rf_test_terms *one, const rf_test_terms *other);
// Whether a case's line can hold the text.
bool rf_fits_test_option(const char *text);

// The name of the case's test, for the caller to free; or NULL.
char *rf_test_of_case(const rf_case *read);
// A word for a folder and a case's `target` line. Different names give different words.
void rf_test_target(const char *name, char target[RF_NAME_SIZE]);

#endif
