// What an executor saw.
#ifndef RIFFLE_SUPERVISOR_EVIDENCE_H
#define RIFFLE_SUPERVISOR_EVIDENCE_H

#include <jansson.h>

#include "supervisor/left_files.h"
#include "supervisor/timeline/route.h"
#include "supervisor/timeline/timeline.h"

// What a reader is told of a failure besides its message. Any part may be NULL.
typedef struct {
  char *note;
  rf_timeline *timeline;
  char *report;   // what was printed or logged
  json_t *facts;  // keys for the finding's JSON
  rf_left_files files;
} rf_account;

// A run that broke a rule, exactly as it went.
typedef struct {
  rf_case found;
  uint32_t steps;              // up to the finding
  uint32_t failures, repeats;  // of its scenario, if an executor with `repeats` has repeated it
  bool is_doubtful;            // a busy machine could explain it, so it must come again
  bool took_shortcut;
  rf_account account;
} rf_witness;

typedef struct {
  uint64_t runs;  // made for the order; in a search, the number of this run
  uint64_t steps;
  uint64_t work;  // the steps, and what other costs are worth in steps
  char unjudged[RF_MESSAGE_SIZE];
  bool is_misused;  // the command line is to blame for that
  char *details;    // lines that go with that, or NULL

  // The rest is of the last run.
  rf_witness *witnesses;  // in the order found, and in each form of a rule
  uint32_t witness_count;
  uint32_t passed_over;
  bool gave_up;    // after a long delay
  bool delivered;  // it gave up after a failed call
  bool has_died;
  rf_case ran;           // with the draws that were 0 too, where the subject names them
  uint32_t diverged_at;  // the step at which a traced run left the case's course, or 0
  rf_route *route;       // if it was asked for
} rf_evidence;

void rf_witness_free(rf_witness *witness);
// Moves it to the caller.
rf_witness rf_witness_move(rf_witness *witness);
// A copy to shrink or confirm, with no account.
rf_witness rf_witness_copy(const rf_witness *witness);

void rf_evidence_clear(rf_evidence *evidence);
rf_witness *rf_evidence_add(rf_evidence *evidence, rf_case found);

// The graver form of the witness's rule, if the run showed that too; or else the witness.
rf_witness *rf_gravest_witness(const rf_evidence *evidence, const rf_witness *witness);
// The finding of the case's rule, at its place if there is one there; or NULL.
rf_witness *rf_same_witness(const rf_evidence *evidence, const rf_case *recorded);
// What a replay of the case comes to: its own finding, or else the first; or NULL. A doubtful one
// must have come twice, if it had the chance to.
rf_witness *rf_witness_for(const rf_evidence *evidence, const rf_case *replayed);

#endif
