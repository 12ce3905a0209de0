// What became of one target's search, or one file's replay.
#ifndef RIFFLE_SUPERVISOR_OUTCOME_H
#define RIFFLE_SUPERVISOR_OUTCOME_H

#include <jansson.h>

#include "protocol/case.h"
#include "protocol/job.h"
#include "supervisor/console.h"

enum { RF_MAX_REPORTED = 64, RF_JSON_DIGITS = 10 };

typedef struct {
  char rule[RF_RULE_SIZE];
  rf_place place;
  char message[RF_MESSAGE_SIZE];
  char sanitizer[16];
  uint64_t first_run;
  double first_s;  // of search, up to it
  uint64_t hits;
  bool exact;  // the case holds a schedule, and `hash` is its events'
  uint64_t hash;
  char *case_path;  // NULL if it could not be saved
  char *replay;     // the command
  json_t *more;     // further JSON keys, or NULL
} rf_reported;

typedef struct {
  char target[RF_MESSAGE_SIZE];
  char subject[RF_MESSAGE_SIZE];
  char unjudged[RF_MESSAGE_SIZE];       // why riffle could not judge; empty if it could
  char *details;                        // lines that go with that, or NULL
  bool is_misused;                      // the command line is to blame for that
  char skipped[RF_NAME_SIZE];           // why a test has nothing to search, or empty
  bool has_skipped_itself, has_passed;  // a test, in some run
  bool interrupted;
  bool stopped_at_finding;
  bool left_shortcuts;  // part way, for real threads
  uint64_t dismissed;   // doubtful findings that did not come again
  uint64_t runs;
  uint64_t steps;
  uint64_t passed_over;
  uint64_t screened;
  uint64_t gave_up;    // runs, after a long delay
  uint64_t signalled;  // runs that --signal came to
  uint64_t delivered;  // runs that gave up after a failed call
  bool flushed_at_exit;
  rf_variation variation;
  rf_sites *sites;  // or NULL if none was seen
  double seconds;
  long peak_kb;  // of any one worker
  rf_sketch interleavings;
  json_t *growth;  // of their count, as growth.h says; or NULL
  rf_explored explored;
  uint32_t reach_count;
  rf_reach_count reaches[RF_MAX_REACHES];
  uint32_t finding_count;
  rf_reported findings[RF_MAX_REPORTED];  // one for each rule's name and place
  json_t *more;                           // further JSON keys, or NULL
} rf_outcome;

void rf_outcome_free(rf_outcome *outcome);
void rf_outcome_add_tally(rf_outcome *outcome, const rf_tally *tally);

// The finding under this rule's name, in any form, or NULL. `place` may be NULL for any.
rf_reported *rf_outcome_find(rf_outcome *outcome, const char *rule, const rf_place *place);
// Whether such a finding would add nothing: it, or a graver form, is there.
bool rf_outcome_knows(rf_outcome *outcome, const char *rule, const rf_place *place);
// Reports the case. A graver form takes the place of the plain one and keeps its counts.
rf_reported *rf_outcome_add(rf_outcome *outcome, const rf_case *found, uint64_t run,
                            double seconds);

// Keeps the first reason given; "" is none. `details` may be NULL.
void rf_outcome_leave_unjudged(rf_outcome *outcome, const char *why, const char *details);
// Says why `what` could not be judged.
void rf_outcome_complain(const rf_outcome *outcome, const char *what);

rf_exit rf_outcome_exit(const rf_outcome *outcome);
// How many of the runs were distinct, to about 2%. A parser's target has no count, and gives 0.
uint64_t rf_outcome_interleavings(const rf_outcome *outcome);

// Sets a key in `*more`, making the object if need be. It takes `value`.
void rf_json_set(json_t **more, const char *key, json_t *value);
// A JSON string of any bytes: those that are not UTF-8 become '?'.
json_t *rf_json_text(const char *text);
json_t *rf_outcome_json(const rf_outcome *outcome);
// One line on standard output, with so many digits of each real. It takes `value`.
void rf_json_print(json_t *value, unsigned digits);
void rf_outcomes_print_table(const rf_outcome *outcomes, size_t count);

#endif
