// The scheduler's insides, shared by the modelled primitives, the policies and the back ends.
// Only the one running thread touches any of it, so there are no locks.
#ifndef RIFFLE_WORKER_SCHED_CORE_H
#define RIFFLE_WORKER_SCHED_CORE_H

#include <pthread.h>

#include "worker/sched/backend/fiber_switch.h"
#include "worker/sched/sched.h"
#include "worker/sched/thread_set.h"

// The scheduler's variables lie together, so that fingerprint.c can tell them from the subject's.
#if defined(__clang__) && !defined(RF_PRELOADED)
#pragma clang section bss = "rf_state"
#endif

#define RF_NEVER UINT64_MAX
#define RF_INLINE __attribute__((always_inline)) static inline
// Inside an interposed function: where the subject called it.
#define RF_SITE __builtin_return_address(0)

// If it does not hold, riffle itself is wrong, so nothing that the run shows can be trusted.
#define RF_INVARIANT(condition) \
  (RF_LIKELY(condition) ? (void)0 : rf_break_down(#condition, __FILE_NAME__, __LINE__))

typedef struct rf_thread rf_thread;

// The model of a lock, condition or anything else that is waited on. It means something only while
// it is held, counted or waited on, so the real object needs no set-up.
typedef struct rf_object {
  const void *address;
  struct rf_object *next;
  rf_thread *owner;
  uint32_t count;
  uint32_t extra_holds;  // of a recursive mutex
  rf_thread_set waiters;
} rf_object;

typedef enum { RF_WOKEN, RF_TIMED_OUT, RF_WOKEN_SPURIOUSLY, RF_INTERRUPTED } rf_wake_reason;

// The reads that a thread has made since it last changed anything. See spin.c.
typedef struct {
  const void *address, *site;  // the read with which each lap begins
  uint64_t lap_hash, last_lap_hash;
  uint32_t reads, stretch, laps;
} rf_spin;

enum { RF_STACK_WORD_BITS = 256 };

struct rf_thread {
  uint16_t id;
  uint8_t op;                // what it will do, or has just done, at its current point
  const void *address;       // to what
  const void *site;          // called from where
  rf_fiber_context context;  // it outlasts the thread, as its fiber does
  uint32_t points;           // how many it has reached

  // From here on, a new thread's are 0.
  uint32_t observing;  // depth of observer sections
  uint32_t shielded;   // depth of static initialisers: no point unless it must block

  rf_object *waits_on;
  rf_object *relock;  // the mutex to contend for once woken
  uint64_t deadline_ns;
  uint64_t held_ns;     // that passed while it could have run
  uint32_t blocked_at;  // the step, which orders waiters
  uint32_t wakes;       // by anything but a signal
  rf_wake_reason wake_reason;

  void *(*main)(void *);
  void *argument;
  void *returned;
  pthread_t handle;
  bool finished;
  bool detached;
  bool joined;
  bool restarts_call;  // every handler that last interrupted it had SA_RESTART
  bool cancelled, defers_cancel, cancels_anywhere;
  uint32_t last_point_entry;  // in the trace

  uint32_t created_at;  // as `memory_time`
  bool has_view;        // see memory/

  rf_spin spin;
  uint32_t ignored_yields;
  uint32_t idle_at_point;  // when it last yielded or began a timed wait
  uint32_t private_accesses;
  uint32_t clock_readings, clock_read_at_point;
  uint64_t reading_ns;  // processor time spent reading clocks
  uintptr_t stack_top;
  size_t stack_bytes;         // below the top, that are surely its stack
  size_t stack_shared_bytes;  // below the top, that other threads have reached into
  uint64_t stack_words_reached[RF_STACK_WORD_BITS / 64];  // by them, modulo that many
};

// A pick among the first 64 threads, a bit for each.
typedef unsigned rf_quick_pick(uint64_t candidates, rf_thread *self);

// A call of rf_choose.
struct rf_choice {
  rf_choice_kind kind;
  uint32_t outcomes;
  const void *site;
  uint32_t number;  // among its thread's choices of this kind, from 1
};

struct rf_policy {
  void (*begin)(void);
  // Called before the pick. It may call rf_fire_timer and rf_wake_spuriously.
  void (*disturb)(rf_thread *self);
  // Chooses who runs next. `candidates` is not empty.
  unsigned (*pick)(const rf_thread_set *candidates, rf_thread *self);
  // The outcome of a choice that has two or more.
  uint32_t (*choose)(const rf_choice *choice);
  void (*end)(void);  // optional: the fair phase begins, or the run ends before it
};

typedef struct {
  void (*run)(rf_thread *first);  // returns once `leave` is called
  int (*create)(rf_thread *thread, const pthread_attr_t *attributes);
  void (*transfer)(rf_thread *from, rf_thread *to);  // for good, if `from` has finished
  void (*join)(rf_thread *thread);                   // it has finished
  void (*leave)(rf_thread *from);                    // back to the caller of `run`
  void (*name)(rf_thread *thread, const char *name);
} rf_backend;

typedef struct {
  rf_thread_set enabled;
  // Before step `quick_until`, and with up to 64 threads, a policy may have the core call
  // `quick_pick` and nothing else.
  uint32_t quick_until;
  rf_quick_pick *quick_pick;
  const rf_backend *backend;
  bool switches_inline;  // a step may pass the back end by: see backend/fiber.h
  rf_sched_config config;

  // Set by whatever all threads share besides their objects: events, sections, the clock, ids.
  bool touched_shared;
  bool is_starting;       // see start_up.c
  bool is_watched;        // by a sanitizer or the trace
  bool is_screened;       // by the quick race check, in place of TSan
  bool may_be_disturbed;  // some thread has had a timer, or a wait that may end for no reason
  rf_thread_set live;
  rf_thread_set timed;
  rf_thread_set spurious;  // in a wait that may end for no reason
  rf_thread_set quiet_waiters;
  uint64_t now_ns;
  uint64_t reading_ns;        // that of all threads
  uint64_t next_deadline_ns;  // no timer is due before this
  uint32_t idle_jumps;
  uint32_t spins;        // yields and spent quanta since progress or a timer
  uint32_t memory_time;  // counts the events of weak memory; 0 before the first
  bool has_stale_read;   // memory holds an old value, which no other thread may see
  rf_run_end end;
  // If set, wakes the threads whose descriptors are ready. If `idle`, nobody else can run.
  void (*check_descriptors)(bool idle);
  // If set, it is called wherever a signal may reach the running thread, which then waits for
  // nothing. It runs the handlers.
  void (*take_signals)(rf_thread *self, const void *site);
  uint32_t choices_made[RF_THREAD_ROOM][RF_CHOICE_KINDS];
  rf_thread threads[RF_THREAD_ROOM];
} rf_scheduler;

extern __attribute__((visibility("hidden"))) rf_scheduler rf_sched;
// NULL outside a run, and on threads that the scheduler did not start.
extern __attribute__((visibility("hidden"),
                      tls_model("initial-exec"))) _Thread_local rf_thread *rf_self;

// ---- step.c

// A scheduling point. It returns when `self` is chosen again, so at once blocks a disabled thread.
void rf_step(rf_thread *self, rf_op op, const void *address, const void *site);
void rf_note_decision(rf_thread *self, rf_decision_kind kind, unsigned target);

// ---- run.c

// A new thread, enabled. A real shortage of threads abandons the run: it would not replay.
rf_thread *rf_thread_create(void *(*main)(void *), void *argument,
                            const pthread_attr_t *attributes);
// A back end calls this once the thread has run the last of the subject's code.
void rf_thread_finish(rf_thread *self);
void rf_thread_name(rf_thread *thread, const char *name);
__attribute__((noreturn)) void rf_abandon(rf_run_end end, const char *reason);
void rf_misuse(rf_thread *self, const char *message);

// ---- start_up.c

// Whether a thread that has come to a point goes straight on. It may end the start-up.
bool rf_skips_point(const rf_thread *self, bool is_enabled, rf_op op);
unsigned rf_start_up_pick(const rf_thread *self);

// These are always false in a target, so that its steps pay nothing for them.
#ifdef RF_PRELOADED
#define RF_IS_STARTING RF_UNLIKELY(rf_sched.is_starting)
#define RF_HAS_SIGNALS RF_UNLIKELY(rf_sched.take_signals != NULL)
#else
#define RF_IS_STARTING false
#define RF_HAS_SIGNALS false
#endif

static inline void rf_take_signals(rf_thread *self, const void *site) {
  if (RF_HAS_SIGNALS && self->waits_on == NULL) rf_sched.take_signals(self, site);
}

// ---- wait.c

// Until this is called, a policy need not stop the quick steps to look for a wait to disturb.
static inline void rf_allow_disturbance(void) {
  if (!rf_sched.may_be_disturbed) rf_sched.quick_until = 0;
  rf_sched.may_be_disturbed = true;
}

// Waits on `object` (NULL for a plain sleep) until woken or `deadline_ns`. It is one point.
rf_wake_reason rf_block(rf_thread *self, rf_op op, rf_object *object, uint64_t deadline_ns,
                        const void *site);
void rf_wake(rf_thread *thread, rf_wake_reason reason);
// Takes a thread out of whatever it waits for but a barrier, so that it can run a handler.
void rf_interrupt(rf_thread *thread);
// Which waiter is a choice, made even if there is none, so that it counts alike in every schedule.
void rf_wake_one(const void *address, const void *site);
// Outcome 0 is the longest waiter, and the others follow by id.
unsigned rf_waiter_for(const rf_object *object, uint32_t outcome);
void rf_wake_all(const void *address);
void rf_set_timer(rf_thread *thread, uint64_t deadline_ns);
void rf_advance_clock(uint64_t to_ns);
uint64_t rf_earliest_deadline(void);
// The two disturbances. Each notes its decision.
void rf_fire_timer(rf_thread *self, unsigned target);
void rf_wake_spuriously(rf_thread *self, unsigned target);

// ---- delay.c

// Moves the clock on though a thread could run, or could by then.
void rf_delay_until(uint64_t to_ns);
// Threads spin for up to this long, and no longer than the next timer. True if that fired.
bool rf_spin_for(uint64_t wanted_ns);
// What the spinning so far turned out to be. The second returns true if time was being held back
// for its sake, which now ends.
void rf_spinning_was_work(void);
bool rf_spinning_was_waiting(void);

// ---- fair.c

void rf_fair_reset(void);
// `self` if it may go on, or else the next candidate round from it.
unsigned rf_default_pick(const rf_thread_set *candidates, const rf_thread *self);
unsigned rf_fair_pick(const rf_thread_set *candidates, rf_thread *self);
void rf_fair_check_progress(rf_thread *self);
// Time passes while threads spin, ever faster, or a spin on a sleeper would never end.
void rf_note_spin(void);

// Memory is changing, so this is no stall, though the run may still be endless.
void rf_note_work(void);
// The yield that follows stands for this many.
void rf_note_long_spin(uint32_t yields);

// ---- spin.c

// The point before an operation that may only look at `address`. In a spin wait it is a yield.
void rf_step_to_look(rf_thread *self, rf_op op, const void *address, const void *site);
// False for as many of a thread's first yields as the run's `yields_to_ignore` says.
bool rf_heeds_yield(rf_thread *self);
// The thread has changed something.
static inline void rf_end_spin(rf_thread *self) {
  self->spin.address = NULL;
  self->spin.stretch = 0;
}

// ---- model/access.c

// The live thread on whose stack `address` lies, or NULL.
rf_thread *rf_stack_owner(const void *address);

// ---- memory/plain.c

void rf_end_stale_read(void);

// ---- stuck.c

__attribute__((noreturn)) void rf_report_deadlock(rf_thread *self);
__attribute__((noreturn)) void rf_report_livelock(rf_thread *self, uint32_t steps, bool eventless);

// ---- trace.c

void rf_trace_point(rf_thread *self);
void rf_trace_choice(const rf_choice *choice, uint32_t outcome);
// Gives the number of an entry that has the place of this store, from 1; or 0.
uint32_t rf_trace_store(const rf_thread *self, const void *site);
void rf_trace_start(const rf_thread *created);
void rf_trace_lock(rf_trace_kind kind, const void *address, const void *site);
void rf_trace_stuck(const rf_thread *thread);
// The thread that `thread` is waiting for, or NULL.
const rf_thread *rf_blocker(const rf_thread *thread);

extern const rf_backend rf_fiber_backend;
extern const rf_backend rf_turns_backend;

static inline bool rf_on_fiber(void) {
  return rf_self != NULL && rf_sched.backend != &rf_turns_backend;
}

// A back end calls this from the frame that calls the thread's `main`.
static inline void rf_note_stack(rf_thread *self, const void *frame, size_t stack_bytes) {
  self->stack_top = (uintptr_t)frame;
  self->stack_bytes = stack_bytes / 2;  // thread-local storage takes an unknown part
}

#endif
