// Making a suite's command run one test, or list them.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_TEST_COMMAND_H
#define RIFFLE_SUPERVISOR_PROGRAM_TEST_COMMAND_H

#include "base/memory.h"
#include "protocol/test.h"

// The suite's words, with the framework's own choice of the test in place of any that they have.
// Options for its report are left out. Free the items with rf_free_list.
rf_words rf_test_words(char *const *suite, const rf_test_terms *test);
// The same, with the suite's own choice of tests.
rf_words rf_listing_words(char *const *suite, rf_framework framework);
// Criterion's `--filter` among the words, or NULL.
const char *rf_criterion_filter(char *const *words);

// Has the framework run the tests that riffle picks, and load riffle's part of it if it has one.
// Criterion's is a library to preload instead, whose path the second gives for the caller to free;
// or NULL.
void rf_set_framework_variables(rf_framework framework);
char *rf_framework_library(rf_framework framework);

#endif
