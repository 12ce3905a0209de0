// Everything that one run chose and found. A worker writes it in shared memory as the run goes, so
// the supervisor can make a case of it whatever becomes of the worker.
#ifndef RIFFLE_PROTOCOL_RECORD_H
#define RIFFLE_PROTOCOL_RECORD_H

#include "protocol/log.h"
#include "protocol/rule.h"

enum {
  RF_DRAW_NAME_SIZE = 48,
  RF_MESSAGE_SIZE = 512,
  RF_MAX_DRAWS = 1 << 14,
  RF_MAX_INPUT = 1 << 20,
  RF_MAX_RUN_FINDINGS = 16,
  RF_FINDING_FRAMES = 24,
  RF_DEFAULT_MAX_DELAY_MS = 1000,
};

// As a `max_delay_ms`, where 0 stands for the default: no delay excuses anything.
#define RF_ANY_DELAY UINT32_MAX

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
  rf_delay delay;
} rf_mark;

typedef struct {
  char rule[RF_RULE_SIZE];
  char message[RF_MESSAGE_SIZE];
  rf_mark mark;
  // The stack that broke a placed rule, as in a trace; and a hash that is the same in every process
  // of the build, by which a worker knows it again.
  uintptr_t frames[RF_FINDING_FRAMES];
  uint64_t origin;
} rf_finding;

// A call that riffle made fail, or disturbed.
typedef struct {
  char text[96];  // what befell it; empty for no call
  bool is_failure;
  uint64_t site;  // see rf_site
  uintptr_t frames[RF_FINDING_FRAMES];
} rf_struck;

typedef enum {
  RF_RECORD_RUNNING,
  RF_RECORD_REPORTING,  // a sanitizer is at work, which can be slow
  RF_RECORD_CHECKING,   // the user's --check is, which can be too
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
  bool gave_up;        // and was excused, so there is no finding of it
  bool was_signalled;  // by --signal
  bool has_child;      // it started a process, whose timing is not the scheduler's
  bool is_misused;     // it is unjudged, and the command line is to blame
  bool is_suspected;   // of a race, by the quick check, so TSan has yet to judge it
  rf_struck struck;    // the last failure, or for want of one the last disturbance
  uint32_t max_delay_ms;
  char reason[RF_MESSAGE_SIZE];

  uint32_t event_count;
  uint64_t hash;
  rf_mark checkpoint;    // taken at the event that the job names
  uint32_t clamped;      // given draws that were above their maximum
  uint32_t passed_over;  // findings that the filter did not want
  uint32_t finding_count;
  rf_finding findings[RF_MAX_RUN_FINDINGS];  // in the order found
  uintptr_t last_frames[RF_FINDING_FRAMES];  // at a fatal signal or a failing exit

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
// Adds a finding at the present mark, unless it is there already or `filter` passes it over. The
// caller writes the message and frames of the finding that it is given.
rf_finding *rf_record_add(rf_record *record, const rf_filter *filter, const char *rule,
                          uint64_t origin);

uint64_t rf_max_delay_ns(uint32_t max_delay_ms);
// What the subject may give up for, in this run so far: see `excuses` in rf_rule.
unsigned rf_record_excuses(const rf_record *record);
// Whether breaking this rule now is only giving up. If so, the record says that the subject did.
bool rf_record_excuse(rf_record *record, const char *rule);

// Where the run ended. A crash that a program catches on an alternate stack leaves no frames, and
// the fault that led to it is the next best.
static inline const uintptr_t *rf_record_ending_frames(const rf_record *record) {
  return record->last_frames[0] != 0 ? record->last_frames : record->struck.frames;
}

#endif
