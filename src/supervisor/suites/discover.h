// Asking a suite for its tests.
#ifndef RIFFLE_SUPERVISOR_SUITES_DISCOVER_H
#define RIFFLE_SUPERVISOR_SUITES_DISCOVER_H

#include "supervisor/suites/suite.h"

// By the command's words and its program's file. It runs nothing.
rf_framework rf_guess_framework(char *const *words);

// Runs the suite natively, to list them. Gives NULL, or why it could not, for the caller to free.
char *rf_discover_tests(rf_suite *suite, rf_tests *tests);

#endif
