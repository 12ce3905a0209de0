// Reading a framework's list of its tests. Each adds them to `tests`, and passes over whatever else
// the program has printed.
#ifndef RIFFLE_SUPERVISOR_SUITES_LISTING_H
#define RIFFLE_SUPERVISOR_SUITES_LISTING_H

#include "supervisor/suites/suite.h"

void rf_read_googletest_listing(const char *text, rf_suite *suite, rf_tests *tests);
void rf_read_catch2_listing(const char *text, rf_suite *suite, rf_tests *tests);
// That of riffle's own parts of Criterion and pytest: lines of "KIND EXIT NAME", and then "end".
// False, with none added, if it is cut off.
bool rf_read_own_listing(const char *text, rf_suite *suite, rf_tests *tests);

#endif
