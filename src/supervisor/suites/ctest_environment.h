// A CTest test's command, behind one `env` that has its folder and variables.
#ifndef RIFFLE_SUPERVISOR_SUITES_CTEST_ENVIRONMENT_H
#define RIFFLE_SUPERVISOR_SUITES_CTEST_ENVIRONMENT_H

#include <jansson.h>

#include "base/memory.h"

// `properties` is an object of the test's, and `command` an array. The caller frees the words.
rf_words rf_ctest_words(const json_t *properties, const json_t *command);

#endif
