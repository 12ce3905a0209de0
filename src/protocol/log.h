// What the scheduler writes down as it goes. It lives in shared memory, so it outlasts a crash.
#ifndef RIFFLE_PROTOCOL_LOG_H
#define RIFFLE_PROTOCOL_LOG_H

#include <stdbool.h>
#include <stdint.h>

enum {
  RF_MAX_THREADS = 1024,  // alive at once, in a whole program
  RF_MAX_DRAWN_THREADS = 64,
  RF_NO_THREAD = 0xffff,
  RF_MAX_DECISIONS = 1 << 20,
  RF_MAX_TRACE = 1 << 17,
  RF_MAX_TOUCHES = 1 << 14,
  RF_KNOWN_PATHS = 1 << 13,
  RF_LAST_PREEMPTIONS = 4,
  RF_PREEMPTION_SIDES = 4,
  RF_TRACE_FRAMES = 10,
  RF_THREAD_NAME_SIZE = 24,
};

// What a thread is doing at a scheduling point. The names are part of the case format.
typedef enum {
  RF_OP_START,   // it has not run yet
  RF_OP_CREATE,  // after creating a thread
  RF_OP_EXIT,
  RF_OP_JOIN,
  RF_OP_LOCK,
  RF_OP_TRYLOCK,
  RF_OP_UNLOCK,  // after it
  RF_OP_WAIT,    // before a condition wait, with the mutex still held
  RF_OP_BLOCK,   // inside that wait
  RF_OP_SIGNAL,
  RF_OP_BROADCAST,
  RF_OP_ONCE,
  RF_OP_SLEEP,
  RF_OP_YIELD,
  RF_OP_QUIET,  // waiting until nothing else can run
  RF_OP_POINT,  // one that a scenario asked for, or that comes after an atomic load
  RF_OP_READ_LOCK,
  RF_OP_WRITE_LOCK,
  RF_OP_SEM_WAIT,
  RF_OP_SEM_POST,
  RF_OP_POSTED,  // after a post, or after opening a barrier; it has no address
  RF_OP_BARRIER,
  RF_OP_FUTEX_WAIT,
  RF_OP_FUTEX_WAKE,
  RF_OP_READ,  // before a plain access to memory
  RF_OP_WRITE,
  RF_OP_LOAD,   // before an atomic read
  RF_OP_STORE,  // before an atomic write or read-modify-write
  RF_OP_IO,     // before or inside a call on a pipe or socket; all have the same address
  RF_OP_QUIT,   // a whole program has run its exit handlers
  RF_OP_KILL,   // before sending a signal
  RF_OP_PAUSE,  // before or inside a wait for one
  RF_OP_COUNT,
} rf_op;

typedef enum {
  RF_DECIDE_SWITCH,    // the thread cannot go on, or yields: `target` runs
  RF_DECIDE_PREEMPT,   // it could go on, but `target` runs
  RF_DECIDE_WAKE,      // its signal wakes `target`: how format 1 puts an RF_CHOICE_WAITER
  RF_DECIDE_TIMER,     // the clock jumps to `target`'s deadline though a thread could run
  RF_DECIDE_SPURIOUS,  // `target` wakes from its condition wait for no reason
  RF_DECIDE_CHOICE,    // at no point: rf_choose gives `target`, and `op` is the choice's kind
  RF_DECIDE_COUNT,
} rf_decision_kind;

// What rf_choose can pick. A kind needs only a name here and a row in rf_choice_kinds.
typedef enum {
  RF_CHOICE_WAITER,
  RF_CHOICE_READ,
  RF_CHOICE_WRITE,
  RF_CHOICE_OPEN,
  RF_CHOICE_ALLOC,
  RF_CHOICE_THREAD,
  RF_CHOICE_SHORT,
  RF_CHOICE_EINTR,
  RF_CHOICE_SIGNAL,  // that of --signal, which is no kind of --faults
  RF_CHOICE_STALE_LOAD,
  RF_CHOICE_STALE_STORE,
  RF_CHOICE_STALE_READ,
  RF_CHOICE_WEAK_EXCHANGE,
  RF_CHOICE_KINDS,
} rf_choice_kind;

typedef struct {
  const char *name;   // part of the case format
  const char *words;  // for a timeline, of any outcome but 0
  // With either, those outcomes are as unusual as a preemption; otherwise all are alike.
  bool is_fault, is_weak_memory;
} rf_choice_traits;

extern const rf_choice_traits rf_choice_kinds[RF_CHOICE_KINDS];

static inline bool rf_choice_is_unfair(unsigned kind) {
  return rf_choice_kinds[kind].is_fault || rf_choice_kinds[kind].is_weak_memory;
}

// A decision is taken at one thread's own nth point, not at a global step, so that dropping one
// decision leaves the rest where they were. A choice is at the thread's nth choice of its kind
// instead. A case adds the place in the code: see rf_anchor.
typedef struct {
  uint32_t point;
  uint32_t target;
  uint16_t thread;
  uint8_t kind;  // rf_decision_kind
  uint8_t op;    // rf_op
} rf_decision;

// The operation that one step went on to.
typedef struct {
  const void *address;
  const void *site;
  uint16_t thread;
  uint8_t op;
} rf_touch;

// Where the thread that was stopped stood, the one that went on in its place, and others that could
// have. A side that there was no thread for has no site.
typedef struct {
  rf_touch sides[RF_PREEMPTION_SIDES];
} rf_preemption;

typedef enum {
  RF_TRACE_POINT,     // `thread` reached a point: op, address, frames; `other` is who is in its way
  RF_TRACE_ACQUIRE,   // it now holds `address`
  RF_TRACE_RELEASE,   // it let go of `address`
  RF_TRACE_DECISION,  // `detail` is the kind and `other` the target; the fair phase's too
  RF_TRACE_CHOICE,    // its `index`th of kind `op` gave `address`; `detail` if anchors count it
  RF_TRACE_IDLE,      // nothing could run, so the clock jumped to `time_ns`
  RF_TRACE_EVENT,     // `text`, about the thing (`about`, `index`) if any
  RF_TRACE_FINDING,   // `index` is its place in the record
  RF_TRACE_START,     // `thread` creates `other`, whose function is frames[0]
  RF_TRACE_WITNESS,   // `text` tells of the store, if `index` is not 0, at entry `index` - 1
  RF_TRACE_STUCK,     // at a deadlock or livelock, one for each live thread: like its last point
} rf_trace_kind;

typedef struct {
  uint8_t kind;    // rf_trace_kind
  uint8_t op;      // rf_op
  uint8_t detail;  // for a point, whether the thread is blocked there
  uint16_t thread;
  uint16_t other;
  uint32_t step;
  uint32_t index;
  uint64_t time_ns;
  uintptr_t address;
  uintptr_t frames[RF_TRACE_FRAMES];  // return addresses, innermost first, ended by 0
  char about[16];
  char text[96];
} rf_trace_entry;

// Time that passed while a thread could have run.
typedef struct {
  uint64_t total_ns;
  // The thread that had been held up longest when a timer fired in such time. 0 ns if none fired.
  uint64_t held_ns;
  uint16_t thread;
} rf_delay;

typedef struct {
  rf_delay delay;
  uint32_t steps;
  uint32_t skipped_points;  // in a whole program's start-up
  uint32_t fair_from;       // the step at which the fair phase began, or 0 before that
  uint32_t diverged_at;     // the first step at which a script did not fit, or 0
  uint32_t thread_count;
  uint32_t decision_count;
  uint32_t trace_count;
  bool trace_cut;
  bool sees_memory;    // code built with preemption at memory accesses has run, in any run so far
  bool lacks_decoder;  // and so none of its loads could be stale
  bool woke_main;      // from a sleep that its threads would have worked through
  char thread_names[RF_MAX_THREADS][RF_THREAD_NAME_SIZE];  // empty if never named
  rf_preemption last_preemptions[RF_LAST_PREEMPTIONS];     // of a script, the latest first
  rf_touch touches[RF_MAX_TOUCHES];                        // of the first steps
  uint64_t known_paths[RF_KNOWN_PATHS];                    // of code: see sched/memory/paths.c
  rf_decision decisions[RF_MAX_DECISIONS];
  rf_trace_entry trace[RF_MAX_TRACE];
} rf_sched_log;

static inline void rf_log_clear(rf_sched_log *log) {
  log->steps = log->skipped_points = log->fair_from = log->diverged_at = 0;
  log->thread_count = log->decision_count = log->trace_count = 0;
  log->delay.total_ns = log->delay.held_ns = 0;
  log->trace_cut = log->woke_main = false;
}

// Then the fair phase begins early, and logs nothing.
static inline bool rf_log_is_nearly_full(const rf_sched_log *log) {
  return log->decision_count >= RF_MAX_DECISIONS - 16;
}

const char *rf_op_name(rf_op op);
const char *rf_decision_name(rf_decision_kind kind);
// That of its operation, or for a choice of its kind.
const char *rf_decision_op_name(const rf_decision *decision);

static inline bool rf_decision_is_fault(const rf_decision *decision) {
  return decision->kind == RF_DECIDE_CHOICE && rf_choice_kinds[decision->op].is_fault;
}

// Preemptions, early timers, spurious wakeups and the like: what makes a schedule unusual.
static inline bool rf_decision_is_unfair(const rf_decision *decision) {
  if (decision->kind == RF_DECIDE_CHOICE) return rf_choice_is_unfair(decision->op);
  return decision->kind != RF_DECIDE_SWITCH && decision->kind != RF_DECIDE_WAKE;
}

// The thread that it does something to.
static inline uint16_t rf_thread_named(const rf_decision *decision) {
  return decision->kind == RF_DECIDE_CHOICE ? decision->thread : (uint16_t)decision->target;
}

// Which of its thread's counts a decision's `point` is: that of points, or of one kind of choice.
enum { RF_POINT_COUNTER, RF_FIRST_CHOICE_COUNTER, RF_COUNTERS = 1 + RF_CHOICE_KINDS };
static inline unsigned rf_decision_counter(const rf_decision *decision) {
  bool is_choice = decision->kind == RF_DECIDE_CHOICE;
  return is_choice ? RF_FIRST_CHOICE_COUNTER + decision->op : RF_POINT_COUNTER;
}

#endif
