// One run of a test, and the state that the harness keeps for it.
#ifndef RIFFLE_WORKER_HARNESS_RUN_H
#define RIFFLE_WORKER_HARNESS_RUN_H

#include "protocol/case.h"
#include "protocol/job.h"
#include "worker/faults/aim.h"
#include "worker/sched/sched.h"

// Where a run's draws come from: from `supply` if it is set; by name from `draws`; or else in
// order from a raw input's bytes.
typedef struct {
  uint32_t (*supply)(const rf_named_draw *draw);
  bool named;
  const rf_named_draw *draws;
  uint32_t draw_count;
  const uint8_t *input;
  size_t input_size;
} rf_draw_source;

typedef enum {
  RF_RUN_JUDGED,
  RF_RUN_REPEATED,  // a program's output is not judged again
  RF_RUN_ASIDE,     // nor does its failure end the worker: it is made to compare others with
} rf_run_role;

// All that decides a run. Executing it again gives the same run.
typedef struct {
  void (*test)(void);
  rf_draw_source source;
  const rf_policy *policy;  // NULL for free-running threads
  rf_backend_kind backend;
  uint32_t fair_from;
  uint32_t max_delay_ms;
  rf_aims aims;
  bool has_no_faults;  // whatever the job's terms
  rf_run_role role;
  bool may_be_screened;  // see screening.h
  bool warming_up;
  bool trace;
  uint32_t break_at;
  uint64_t jitter_seed;
  uint32_t jitter_one_in;
} rf_run_plan;

// Shared with the supervisor, or private when there is none.
extern rf_shared *rf_share;
void rf_share_privately(void);

// A raw input's scenario and schedule, on the job's back end and with its strategy, if it has one.
// A policy serves one plan at a time.
rf_run_plan rf_plan_input(void (*test)(void), const uint8_t *input, size_t size);
rf_run_plan rf_plan_script(void (*test)(void), rf_draw_source source, const rf_decision *decisions,
                           uint32_t decision_count, uint32_t fair_from);

// The draws and input that the supervisor gave with the job.
rf_draw_source rf_given_draws(void);
// A case's scenario and schedule. The case must outlast the plan.
rf_run_plan rf_plan_case(void (*test)(void), const rf_case *replayed);

// Fills in the record.
void rf_execute(const rf_run_plan *plan);

// Set where the test is a whole program. It calls rf_run_scheduled in a new process, where that
// does not return, and gives the record's final state.
extern rf_record_state (*rf_run_in_fresh_process)(const rf_run_plan *plan);
// Optional: called before each run of a search by seeds. It may make runs aside.
extern void (*rf_before_seeded_run)(void (*test)(void));
rf_record_state rf_run_scheduled(const rf_run_plan *plan);

// ---- the harness's parts, as rf_execute drives them

void rf_draws_begin(const rf_draw_source *source);
void rf_draws_end(void);
// Records a draw whose value is already settled.
__attribute__((format(printf, 2, 3))) uint32_t rf_draw_as(uint32_t value, const char *name, ...);
// What the run's case gives for a name, without drawing it; 0 if it has no case.
uint32_t rf_given_value(const char *name);
const rf_draw_source *rf_source_of_draws(void);
// See `yields_to_ignore` in sched.h. A run may draw it before any thread yields.
void rf_draw_spins(void);
uint32_t rf_yields_to_ignore(void);
#define RF_STACKS_DRAW "scheduler.stacks"
uint32_t rf_open_stacks(void);
size_t rf_draws_bytes_wanted(void);
// Whether the test has ever asked for its input as plain bytes.
bool rf_test_reads_bytes(void);

// A new trace entry for the calling thread, or NULL. Off the scheduler, call it inside a section.
rf_trace_entry *rf_trace_here(rf_trace_kind kind);

void rf_findings_begin(void);
// See `origin` in rf_finding. It goes by the frames and the message.
uint64_t rf_origin_of(const rf_finding *finding);
void rf_report_misuse(const char *message);
void rf_report_stuck(const char *rule, const char *message);

void rf_reaches_begin(void);
// Adds the run's reaches to the tally.
void rf_reaches_count(void);

void rf_countdowns_begin(void);

// Like rf_give_up, for a run that shows the command line to be wrong (exit 2).
#define rf_refuse_usage(...) (rf_share->record.is_misused = true, rf_give_up(__VA_ARGS__))

// Called in place of returning when the run cannot go on and the record says why.
extern void (*rf_end_worker)(void);

#endif
