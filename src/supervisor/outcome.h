// What became of one target's search, or one file's replay.
#ifndef RIFFLE_SUPERVISOR_RESULT_H
#define RIFFLE_SUPERVISOR_RESULT_H

#include <jansson.h>

#include "protocol/case.h"
#include "protocol/job.h"
#include "supervisor/console.h"

enum { RF_MAX_REPORTED = 64 };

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
  char target[RF_NAME_SIZE];
  char subject[RF_MESSAGE_SIZE];
  char unjudged[RF_MESSAGE_SIZE];  // why riffle could not judge; empty if it could
  bool interrupted;
  uint64_t runs;
  uint64_t steps;
  uint64_t passed_over;
  uint64_t gave_up;  // runs, after a long delay
  double seconds;
  long peak_kb;  // of any one worker
  rf_sketch interleavings;
  rf_explored explored;
  uint32_t reach_count;
  rf_reach_count reaches[RF_MAX_REACHES];
  uint32_t finding_count;
  rf_reported findings[RF_MAX_REPORTED];  // one for each rule's name and place
  json_t *more;                           // further JSON keys, or NULL
} rf_result;

void rf_result_free(rf_result *result);
void rf_result_add_tally(rf_result *result, const rf_tally *tally);

// The finding under this rule's name, in any form, or NULL. `place` may be NULL for any.
rf_reported *rf_result_find(rf_result *result, const char *rule, const rf_place *place);
// Whether such a finding would add nothing: it, or a graver form, is there.
bool rf_result_knows(rf_result *result, const char *rule, const rf_place *place);
// Reports the case. A graver form takes the place of the plain one and keeps its counts.
rf_reported *rf_result_add(rf_result *result, const rf_case *found, uint64_t run, double seconds);

rf_exit rf_result_exit(const rf_result *result);
// How many of the runs were distinct, to about 2%. A parser's target has no count, and gives 0.
uint64_t rf_result_interleavings(const rf_result *result);

// Sets a key in `*more`, making the object if need be. It takes `value`.
void rf_json_set(json_t **more, const char *key, json_t *value);
// A JSON string of any bytes: those that are not UTF-8 become '?'.
json_t *rf_json_text(const char *text);
json_t *rf_result_json(const rf_result *result);
// One line on standard output.
void rf_result_print_json(const rf_result *result);
void rf_results_print_table(const rf_result *results, size_t count);

#endif
