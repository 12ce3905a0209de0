// CTest's fixtures. CTest itself runs them, natively, once before the search and once after.
#ifndef RIFFLE_SUPERVISOR_SUITES_FIXTURES_H
#define RIFFLE_SUPERVISOR_SUITES_FIXTURES_H

#include "supervisor/suites/ctest.h"

// Those that the tests require. If that fails, those tests cannot be judged.
void rf_set_up_fixtures(const rf_ctest *build, rf_tests *tests);
// It complains if that fails.
bool rf_clean_up_fixtures(const rf_ctest *build, const rf_tests *tests);

#endif
