// A CTest test's folder and variables, as words of `env`.
#ifndef RIFFLE_SUPERVISOR_SUITES_CTEST_ENVIRONMENT_H
#define RIFFLE_SUPERVISOR_SUITES_CTEST_ENVIRONMENT_H

#include <jansson.h>

#include "base/memory.h"

// `properties` is an object of the test's. The caller frees the words.
rf_words rf_env_words(const json_t *properties);

#endif
