// What a test's exit status and output come to. A run under riffle and a native one are judged
// alike.
#ifndef RIFFLE_PROTOCOL_TEST_VERDICT_H
#define RIFFLE_PROTOCOL_TEST_VERDICT_H

#include "protocol/terms.h"

// The parts that riffle adds to Criterion and pytest print as GoogleTest does. The first follows
// "FILE:LINE", and the message comes after it, up to an empty line.
#define RF_FAILURE_MARK ": Failure\n"
#define RF_SKIP_MARK "[  SKIPPED ]"
#define RF_SKIPS_ITSELF "it skips itself"

typedef enum {
  RF_TEST_PASSED,
  RF_TEST_SKIPPED,
  RF_TEST_ABSENT,  // its framework found no test of that name
  RF_TEST_FAILED,  // by its status, or as its framework says
  RF_TEST_PRINTED_WRONG,
  RF_TEST_DID_NOT_FAIL,  // though it is expected to
} rf_test_verdict;

// Of a test that exited with `code`. It allocates only if the terms have a pattern.
rf_test_verdict rf_judge_test(const rf_terms *terms, int code, const char *output);
// A sentence for a failing verdict, where the framework has printed none.
void rf_describe_test_verdict(rf_test_verdict verdict, int code, char message[RF_MESSAGE_SIZE]);

// The first failure that a framework has printed, as the one line "file.cc:12: message".
bool rf_find_test_failure(const char *output, char message[RF_MESSAGE_SIZE]);

#endif
