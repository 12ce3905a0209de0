// Everything that one run chose and found. A worker writes it in shared memory as the run goes, so
// the supervisor can make a case of it whatever becomes of the worker.
#ifndef RIFFLE_CASE_RECORD_H
#define RIFFLE_CASE_RECORD_H

#include "case/rule.h"
#include "sched/log.h"

enum {
  RF_DRAW_NAME_SIZE = 48,
  RF_MESSAGE_SIZE = 512,
  RF_MAX_DRAWS = 1 << 14,
  RF_MAX_INPUT = 1 << 20,
  RF_MAX_RUN_FINDINGS = 12,
};

typedef struct {
  char name[RF_DRAW_NAME_SIZE];
  uint32_t value;
  uint32_t max;  // in a record; a case does not keep it
} rf_named_draw;

// What a whole program is shown of its machine. A case keeps it, so that it replays on any other.
typedef struct {
  uint32_t cores;
  int64_t clock_s;  // the time of day as the run starts, from the epoch
} rf_machine;

// How far a run had come.
typedef struct {
  uint32_t step;
  uint32_t decision_count;
  uint32_t event_count;
  uint64_t hash;  // of each event's text, thread and step
} rf_mark;

typedef struct {
  char rule[RF_RULE_SIZE];
  char message[RF_MESSAGE_SIZE];
  rf_mark mark;
} rf_finding;

typedef enum {
  RF_RECORD_RUNNING,
  RF_RECORD_REPORTING,  // a sanitizer is at work, which can be slow
  RF_RECORD_FINISHED,
  // After the rest, the worker is gone.
  RF_RECORD_ENDED,          // by a finding
  RF_RECORD_NEEDS_THREADS,  // fibers will not do: `reason` says why
  RF_RECORD_UNJUDGED,       // `reason` says why
} rf_record_state;

typedef struct {
  rf_record_state state;
  bool scheduled;  // false on free-running threads
  bool warming_up;
  char reason[RF_MESSAGE_SIZE];

  uint32_t event_count;
  uint64_t hash;
  rf_mark checkpoint;    // taken at the event that the job names
  uint32_t clamped;      // given draws that were above their maximum
  uint32_t passed_over;  // findings that the filter did not want
  uint32_t finding_count;
  rf_finding findings[RF_MAX_RUN_FINDINGS];  // each rule once, in the order found

  uint32_t draw_count;
  rf_named_draw draws[RF_MAX_DRAWS];
  uint32_t input_size;  // what rf_input gave a parser's target
  uint8_t input[RF_MAX_INPUT];
  rf_sched_log log;
} rf_record;

rf_mark rf_record_mark(const rf_record *record);
// The first finding that `pattern` covers, or NULL.
const rf_finding *rf_record_find(const rf_record *record, const char *pattern);
// The graver form of the finding's rule, if the run showed that too; or else the finding.
const rf_finding *rf_gravest_form(const rf_record *record, const rf_finding *finding);
// Adds a finding at the present mark, unless the rule is there already or `filter` passes it over.
// The caller writes the message of the finding that it is given.
rf_finding *rf_record_add(rf_record *record, const rf_filter *filter, const char *rule);

#endif
