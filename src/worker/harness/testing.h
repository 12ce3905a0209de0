// Runs under the scheduler from a unit test. Each call returns the record of its last run, which
// lasts until the next call: ask it with rf_record_find(record, "error-lost") or `finding_count`.
// Call Criterion's assertions only outside the function under test, which runs on another stack.
#ifndef RIFFLE_WORKER_HARNESS_TESTING_H
#define RIFFLE_WORKER_HARNESS_TESTING_H

#include "protocol/record.h"
#include "worker/harness/harness.h"
#include "worker/sched/sched.h"

// The back end for the calls below. It is fibers, where there are any, until this is called.
void rf_testing_use(rf_backend_kind backend);

// One traced run in which each thread goes on until it blocks. Every draw is 0.
const rf_record *rf_testing_once(void (*test)(void));

// One traced run of the lines of a case that come between its target and its `end`.
const rf_record *rf_testing_case(void (*test)(void), const char *lines);

// Seeded scenarios and schedules, until one has a finding or `runs` are done.
const rf_record *rf_testing_search(void (*test)(void), uint32_t runs);

#endif
