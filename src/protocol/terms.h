// What riffle may do to a subject's calls, and what it then asks of it. A case keeps these as
// options, so that a replay does and asks the same.
#ifndef RIFFLE_PROTOCOL_TERMS_H
#define RIFFLE_PROTOCOL_TERMS_H

#include "protocol/test.h"

#define RF_FAULT_LIST "read, write, open, alloc, thread, short or eintr"

enum { RF_ANY_ERROR = -1, RF_MAX_OUTPUT_MIB = 256, RF_CHECK_SIZE = 4096 };

typedef struct {
  uint32_t faults;                  // a bit for each rf_choice_kind
  char libraries[RF_MESSAGE_SIZE];  // --faults-in, with ':' between them
  char paths[RF_MESSAGE_SIZE];      // --faults-on, likewise
  int32_t expected_exit;            // or RF_ANY_ERROR
  int32_t signal;                   // or 0
  bool is_sequential;               // --memory sc
  bool same_output;
  bool has_check;  // a case never holds the command
  bool input_is_pipe;
  rf_test_terms test;
} rf_terms;

// Applies the option of this name, as typed or saved. Gives what it takes if `value` is bad, or
// else NULL. Another name is passed over.
const char *rf_terms_set(rf_terms *terms, const char *name, const char *value);
// Gives the first bad option, or NULL.
const rf_case_option *rf_terms_read(rf_terms *terms, const rf_case *read);
// Sets an option for each that is not the default.
void rf_terms_write(const rf_terms *terms, rf_case *written);
bool rf_terms_are_same(const rf_terms *one, const rf_terms *other);

// Whether a program's output is held against that of a run with no fault. A test judges its own.
static inline bool rf_compares_output(const rf_terms *terms) {
  if (rf_is_test(&terms->test)) return false;
  return terms->same_output || (terms->faults != 0 && !terms->has_check && !terms->expected_exit);
}

static inline bool rf_judges_output(const rf_terms *terms) {
  return terms->has_check || rf_compares_output(terms);
}

#endif
