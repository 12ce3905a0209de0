// The tests that CTest knows in a build folder.
#ifndef RIFFLE_SUPERVISOR_SUITES_CTEST_H
#define RIFFLE_SUPERVISOR_SUITES_CTEST_H

#include "supervisor/suites/native.h"
#include "supervisor/suites/suite.h"

typedef struct {
  const char *folder;
  const char *config;     // for a build that has several, or NULL
  json_t *fixture_tests;  // an object, from each name of one to its properties
} rf_ctest;

// One that is a whole suite counts as each of its tests. It has complained unless it gives
// RF_EXIT_CLEAN.
rf_exit rf_list_ctest(rf_ctest *build, rf_tests *tests);
// Runs `ctest` there with these words, which NULL ends.
rf_native_run rf_run_ctest(const rf_ctest *build, const char *const *words);
void rf_free_ctest(rf_ctest *build);

#endif
