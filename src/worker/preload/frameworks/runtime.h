// What the runtime exports to the parts that riffle adds to a test framework.
#ifndef RIFFLE_WORKER_PRELOAD_FRAMEWORKS_RUNTIME_H
#define RIFFLE_WORKER_PRELOAD_FRAMEWORKS_RUNTIME_H

// The selector of the test to run, or NULL outside a run. The process may be forked here for each
// run of each test, so nothing before it may depend on the test.
const char *rf_chosen_test(void);
// The test cannot be judged.
__attribute__((noreturn)) void rf_refuse_test(const char *why);

#endif
