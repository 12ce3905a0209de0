// Telling a test that some schedules break from one that is broken whatever they are.
#ifndef RIFFLE_SUPERVISOR_SUITES_VET_H
#define RIFFLE_SUPERVISOR_SUITES_VET_H

#include "supervisor/executor.h"
#include "supervisor/suites/suite.h"

// Whether the test's first failure is a finding. If not, it leaves the outcome unjudged. It may run
// the test natively.
bool rf_vet_failure(const rf_listed_test *test, rf_executor *executor, const rf_case *failure,
                    rf_outcome *outcome);

#endif
