// The deterministic scheduler: runs a function and its threads one at a time, on a virtual clock.
#ifndef RIFFLE_WORKER_SCHED_SCHED_H
#define RIFFLE_WORKER_SCHED_SCHED_H

#include <stddef.h>

#include "protocol/log.h"
#include "protocol/strategies.h"

typedef enum {
  RF_RUN_FINISHED,
  // The rest abandon the run with its threads where they stood, so the process is of no more use.
  RF_RUN_STUCK,          // a deadlock or a livelock, already reported
  RF_RUN_UNMODELLED,     // see rf_sched_reason
  RF_RUN_NEEDS_THREADS,  // fibers cannot do what the subject asked: see rf_sched_reason
} rf_run_end;

// Picks threads and settles choices until the fair phase. See sched/policy/.
typedef struct rf_policy rf_policy;
typedef struct rf_choice rf_choice;

enum { RF_STACK_BITS = 8 };
static inline uint32_t rf_stack_bit(unsigned thread) {
  return 1U << thread % RF_STACK_BITS;
}

typedef struct {
  rf_backend_kind backend;
  const rf_policy *policy;
  rf_sched_log *log;
  uint32_t fair_from;     // the first step of the fair phase
  uint32_t break_at;      // call rf_breakpoint at this step; 0 for never
  uint64_t max_delay_ns;  // busy threads are not made to overrun it needlessly
  bool trace;
  bool is_sequential;  // no load is stale, and no exchange fails weakly
  bool is_debugged;
  // True where every run is a new process, whose calling thread becomes thread 0. Otherwise static
  // initialisers, which only some runs meet, have no points, so that they cannot shift the
  // schedule.
  bool fresh_process;
  bool wakes_main;  // from a long sleep, once the other threads have done much work
  // How many of each thread's first yields and spinning reads are no points at all. Were all
  // heeded, a thread that spins before it sleeps could seldom get as far as sleeping.
  uint32_t (*yields_to_ignore)(void);
  // The threads, by rf_stack_bit, for which every access to their own stack is a point. For the
  // rest, only those near a variable that another thread has already touched are.
  uint32_t (*open_stacks)(void);
  // The outcome that a search wants of a choice that is a fault; and whether any may befall it.
  uint32_t (*aim)(const rf_choice *choice);
  bool (*allows)(const rf_choice *choice);
  // In a fresh process, an abandoned run has no caller to go back to. This must end the process.
  void (*on_abandon)(rf_run_end end);
  // Receives `lock-misuse`, after which the run goes on.
  void (*on_misuse)(const char *message);
  // Receives `deadlock` or `livelock`, after which the run is abandoned.
  void (*on_stuck)(const char *rule, const char *message);
} rf_sched_config;

// Runs `main` as thread 0, until it and every thread that it started have ended.
rf_run_end rf_sched_run(const rf_sched_config *config, void (*main)(void));
const char *rf_sched_reason(void);
// In a fresh process that is exiting: a last point, after which no other thread runs again.
void rf_sched_quit(void);

// Picks one of `outcomes` for the call that returns to `site`. It is no scheduling point. 0 is the
// plain outcome, which is never logged. It is also the only one outside a run, in an observer
// section or a static initialiser, and in the fair phase.
uint32_t rf_choose(rf_choice_kind kind, uint32_t outcomes, const void *site);

// Whether the calling thread belongs to a scheduled run. The calls below it need that.
bool rf_sched_active(void);
void rf_sched_note_progress(void);
void rf_sched_expect_bounded_run(void);
// A new trace entry for the calling thread, or NULL if the run is not traced or the trace is full.
rf_trace_entry *rf_sched_trace(rf_trace_kind kind);

// Takes the calling thread out of its run, as in a signal handler, and puts it back.
void *rf_sched_leave(void);
void rf_sched_return(void *token);

// The harness defines it, and ends the process with the run unjudged. See RF_INVARIANT.
__attribute__((cold, noreturn)) void rf_break_down(const char *condition, const char *file,
                                                   int line);

// Does nothing: a debugger stops here.
void rf_breakpoint(void);

#endif
