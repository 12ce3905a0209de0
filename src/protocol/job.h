// What the supervisor and a worker share. The supervisor fills in `job` and sends a byte; the
// worker answers with a byte when the job is done, or dies. Closing the socket ends the worker.
#ifndef RIFFLE_PROTOCOL_JOB_H
#define RIFFLE_PROTOCOL_JOB_H

#include "protocol/atomics.h"
#include "protocol/exploration.h"
#include "protocol/loops.h"
#include "protocol/record.h"
#include "protocol/sites.h"
#include "protocol/sketch.h"
#include "protocol/strategies.h"
#include "protocol/terms.h"

// A worker finds these two descriptors open when this variable is set.
#define RF_WORKER_VARIABLE "RIFFLE_WORKER"
enum { RF_WORKER_SOCKET = 198, RF_WORKER_MEMORY = 199 };

// The answers. After the second, the supervisor reads the output as if the worker had died: a
// finding has ended a run that had a process of its own.
enum { RF_JOB_DONE = 'D', RF_RUN_DIED = 'E' };

enum {
  RF_PROTOCOL_VERSION = 2,
  RF_ANY_STRATEGY = 0xff,
  RF_MAX_KNOWN_FINDINGS = 256,
  RF_MAX_REACHES = 192,
  RF_MAX_MODULES = 1024,
};

typedef enum {
  // These search, until `run_limit`, `stop` or a finding that is not yet known.
  RF_JOB_FUZZ,     // libFuzzer makes the inputs
  RF_JOB_SEEDS,    // the seed makes them
  RF_JOB_STRESS,   // likewise, on free-running threads
  RF_JOB_EXPLORE,  // every scenario and schedule within `bounds`
  // These make one run.
  RF_JOB_CASE,  // of the given draws and decisions
  RF_JOB_RAW,   // of the given input
} rf_job_kind;

typedef struct {
  char rule[RF_RULE_SIZE];
  uint64_t origin;
  uint32_t reported_as;  // the supervisor's index
  uint64_t hits;
} rf_known_finding;

typedef struct {
  uint32_t steps;        // a guess at the run's length
  uint32_t most_unfair;  // preemptions, and whatever else rf_decision_is_unfair
} rf_preemption_budget;

typedef struct {
  rf_job_kind kind;
  rf_backend_kind backend;
  uint64_t seed;
  uint64_t run_limit;  // on the tally's `runs`
  bool stop;           // may be set while the job runs
  bool keep_scenario;  // seeds and stress: use the given draws, and vary only the schedule
  rf_preemption_budget preemption_budget;  // for seeds, unless its `steps` is 0
  bool skip_warm_up;
  bool skip_leaks;
  bool may_skip;  // a test, if its first run shows that there is nothing to search
  bool debugged;  // one case, with rf_breakpoint called at its finding, and then the worker ends
  bool no_jitter;
  bool plain_mutator;  // libFuzzer's own, for a benchmark
  bool no_feedback;    // likewise: inputs come from the seed alone
  bool trace;
  uint8_t strategy;   // or RF_ANY_STRATEGY
  uint32_t threads;   // overrides the "threads" draw, unless 0
  uint32_t break_at;  // see rf_sched_config
  uint32_t checkpoint_event;
  uint32_t fair_from;
  bool loose;  // see rf_script_policy
  uint32_t max_delay_ms;
  rf_machine machine;  // a field that is 0 is taken from this machine
  rf_terms terms;
  char check[RF_CHECK_SIZE];  // the command, if the terms have one
  rf_bounds bounds;
  rf_filter filter;
  uint32_t known_count;
  rf_known_finding known[RF_MAX_KNOWN_FINDINGS];  // the worker counts their hits
} rf_job;

typedef struct {
  uint32_t draw_count;
  uint32_t decision_count;
  uint32_t input_size;
  rf_named_draw draws[RF_MAX_DRAWS];
  rf_decision decisions[RF_MAX_DECISIONS];
  uint8_t input[RF_MAX_INPUT];
} rf_given;

typedef struct {
  char name[RF_DRAW_NAME_SIZE];
  uint64_t runs;
} rf_reach_count;

// An example of each way in which a program's output varies with no fault; or empty.
typedef struct {
  char reordered[128];  // its lines are compared in any order
  char uncompared[128];
} rf_variation;

// Totals over the worker's life.
typedef struct {
  uint64_t runs;  // begun, less warm-ups and repeats
  uint64_t steps;
  uint64_t progress;  // moves at each event and run, for the watchdog
  uint64_t passed_over;
  uint64_t screened;     // runs that the quick race check passed, in place of TSan
  uint64_t gave_up;      // runs, after a long delay
  uint64_t delivered;    // runs that gave up after a failed call
  uint64_t signalled;    // runs that --signal came to
  bool flushed_at_exit;  // a run left output for `exit` to write, where no fault is injected
  uint32_t wrappers;     // how many programs come before the one that is tested, by exec
  char skipped[64];      // why a test has nothing to search, or empty
  bool has_skipped_itself, has_passed;  // a test, in some run
  rf_variation variation;
  rf_sites sites;
  rf_atomics atomics;
  rf_loops loops;
  uint32_t reach_count;
  rf_reach_count reaches[RF_MAX_REACHES];
  rf_sketch interleavings;
  rf_explored explored;
} rf_tally;

// A run that died is counted once the supervisor has said why.
static inline void rf_count_giving_up(rf_tally *tally, const rf_record *record) {
  if (record->state == RF_RECORD_RUNNING || record->state == RF_RECORD_REPORTING) return;
  *(record->struck.is_failure ? &tally->delivered : &tally->gave_up) += record->gave_up;
  tally->signalled += record->was_signalled;
}

typedef struct {
  uintptr_t base;  // subtract it from an address to get one for a symbolizer
  uintptr_t begin, end;
  uint64_t id;
  bool is_plugin;  // it came by dlopen
  char path[479];
} rf_module;

typedef struct {
  bool has_run;          // the tree's present path
  uint64_t scenario;     // its number
  uint32_t open_stacks;  // in every run since the search last began
  rf_tree tree;
} rf_exploration;

// What the worker says of itself.
typedef struct {
  uint64_t build;  // a hash of the build ids of every module that was loaded
  char subject[RF_MESSAGE_SIZE];
  rf_machine machine;  // as the last run saw it
  uint32_t module_count;
  rf_module modules[RF_MAX_MODULES];
} rf_identity;

// Where the worker is a whole program, which forks for each run.
typedef struct {
  bool is_program;
  int32_t pid;            // of the run under way, or 0
  int32_t failed_status;  // the wait status of a run that died, for the supervisor to diagnose
  uint32_t servers;       // how many runs have become the fork server: see preload/late.h
  uint32_t wrappers;      // how many of those did so by exec
  bool hands_back;        // the last of those has ended, and its job is its parent's again
  bool starts_early;      // runs do what a late start does not allow
  bool child_has_thread;  // a process that a run started has made one; the keeper sets this
  char replaced_by[256];  // the file that a run executed, until that has become the server
} rf_program_state;

typedef struct {
  uint32_t version;  // with the size, it keeps a target built by another release from misreading
  uint32_t size;
  rf_job job;
  rf_tally tally;
  rf_identity identity;
  rf_program_state program;
  rf_record record;
  rf_given given;
  rf_exploration exploration;
} rf_shared;

#endif
