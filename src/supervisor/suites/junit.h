// A suite's results as JUnit XML, with one case for each test.
#ifndef RIFFLE_SUPERVISOR_SUITES_JUNIT_H
#define RIFFLE_SUPERVISOR_SUITES_JUNIT_H

#include <jansson.h>
#include <stdio.h>

void rf_write_tests_as_junit(const json_t *results, const char *suite, FILE *file);

#endif
