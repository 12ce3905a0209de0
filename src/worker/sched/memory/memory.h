// Weak memory, for code built with preemption. Real memory always holds the newest value, and the
// stores that led to it are kept for a while, so that a load may be given an older one.
//
//   hooked.c   what the hooks call, in the order in which the rest must hear of it
//   flow.c     notices when a thread has been in code that has no hooks
//   paths.c    does that for it, by reading the machine code between two hooks
//   views.c    what each thread must see, and what fences and such code add to that
//   stores.c   the recent stores
//   atomics.c  what an atomic operation may read, and what it passes on
//   plain.c    the same for plain accesses, which atomics failed to order
//   fences.c   fences for TSan, which ignores them
//
// Wherever it cannot tell, the model takes more to be ordered. It may then miss an outcome, but
// never shows one that C11 forbids.
#ifndef RIFFLE_WORKER_SCHED_MEMORY_MEMORY_H
#define RIFFLE_WORKER_SCHED_MEMORY_MEMORY_H

#include "worker/sched/core.h"
#include "worker/sched/memory/clock.h"
#include "worker/sched/memory/hooked.h"

static inline bool rf_order_acquires(unsigned order) {
  return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static inline bool rf_order_releases(unsigned order) {
  return order >= __ATOMIC_RELEASE;
}

// Its order, unless it is an exchange that succeeds.
static inline unsigned rf_order_of_failure(const rf_atomic *operation) {
  return operation->kind == RF_ATOMIC_COMPARE ? operation->failure_order : operation->order;
}

// What may lie on a thread's way, from the least harmful to the most.
typedef enum {
  RF_PATH_DIRECT,
  // The C and C++ libraries, a sanitizer or riffle. The thread may learn of any store there, and
  // pass a full fence, but they leave the program's atomics alone.
  RF_PATH_RUNTIME,
  RF_PATH_FOREIGN,  // other code with no hooks, which may also read and write any atomic
  RF_PATH_UNKNOWN,  // likewise, and no way was found at all
} rf_path;

typedef struct {
  rf_path path;
  unsigned stores;  // plain moves to shared memory in the code itself; 2 stands for more too
} rf_way;

// ---- views.c

enum { RF_CALLS_KEPT = 32 };
// Positions that are no address. NULL is anywhere.
#define RF_IN_HOOK ((const void *)1)
#define RF_IN_RUNTIME ((const void *)2)

typedef struct {
  rf_clock ordered;   // what happens before the thread's next operation
  rf_clock pending;   // what an acquire fence would add to that
  rf_clock fenced;    // what its stores carry, because of its last release fence
  rf_clock observed;  // what it has learnt of by atomics, whatever their orderings
  bool has_fenced;
  uint8_t pauses_left;  // see pause_after_load

  // Where it last was in instrumented code, and where its calls return to.
  const void *position;
  bool owes_store;  // that hook announced one, which the code after it makes
  const void *returns[RF_CALLS_KEPT];
  uint32_t depth;
} rf_view;

rf_view *rf_view_of(rf_thread *self);
// The time of a new event of the thread's.
uint32_t rf_stamp(const rf_thread *self, rf_view *view);
// The thread, whose `view` is NULL if it has none, has just gone this way; and if it has come back,
// it catches up with all stores.
void rf_note_absence(const rf_thread *thread, const rf_view *view, rf_path path);
void rf_catch_up(const rf_thread *self, rf_view *view, rf_path path);
// When any thread was last in code with no hooks.
uint32_t rf_time_of_absence(void);
// When any but this one, which may be RF_NO_THREAD, was last in foreign code.
uint32_t rf_foreign_time(unsigned but_thread);
void rf_acquire(rf_view *view, const rf_clock *released, unsigned order);
void rf_fence(const rf_thread *self, rf_view *view, unsigned order);
// One that is not sequentially consistent.
void rf_note_weak_store(rf_view *view);
// What an atomic operation of this order must come after.
rf_clock rf_bound_of_access(const rf_view *view, unsigned order);

// ---- flow.c

void rf_flow_begin_run(void);
// The thread has come to the hook that returns to `site`; and later, it goes on from there.
void rf_flow_arrive(const rf_thread *self, rf_view *view, const void *site);
void rf_flow_depart(rf_view *view, const void *site);
// In place of arriving, at the first hook of a function that will return to `caller`.
void rf_flow_enter(const rf_thread *self, rf_view *view, const void *site, const void *caller);
// Gives where the function returns to.
const void *rf_flow_return(rf_view *view);

// ---- paths.c

void rf_add_hooks(const void *begin, const void *end);
// From an instruction to the call that returns to `to`, with no hook between, and on into that
// call: up to a first hook that returns to `site`, unless that is NULL.
rf_way rf_way_into(const void *from, const void *to, const void *site);

static inline bool rf_is_in_runtime(const void *address) {
  return rf_way_into(NULL, address, NULL).path == RF_PATH_RUNTIME;
}

// ---- stores.c

typedef struct {
  uintptr_t address;
  uint64_t older;  // the number of the next store in its list
  uint32_t stamp;
  uint32_t point_entry;  // in the trace
  uint16_t thread;
  uint8_t size;
  bool is_atomic;
  rf_word before;  // what it replaced

  // The rest is of atomic stores alone.
  rf_word value;
  bool is_update;
  bool follows;           // `before` is the value of the last store here
  bool is_release;        // or it is part of a release sequence
  uint16_t heads;         // the lanes whose later stores go on with that sequence
  uint32_t floor_before;  // an acquire of `before` sees at least this time
  rf_clock released;
  rf_clock first_seen;  // when each lane first wrote it or read it
} rf_store;

void rf_stores_begin_run(void);
// The time of the last store that was forgotten. Every thread sees those.
uint32_t rf_horizon(void);
void rf_forget_stores(void);
rf_store *rf_add_store(const rf_thread *self, rf_view *view, const void *address, size_t size,
                       bool is_atomic);
// The newest that overlaps these bytes, or this store's, and is later than `floor`; or NULL.
rf_store *rf_newest_store(const void *address, size_t size, uint32_t floor);
rf_store *rf_store_before(const rf_store *later, uint32_t floor);
// `size` is 1, 2, 4, 8 or 16.
rf_word rf_peek(const void *address, size_t size);
void rf_poke(void *address, size_t size, rf_word value);
// Puts the store that was just added before `later`, or if that is NULL forgets it.
void rf_move_before(rf_store *added, rf_store *later);
// For a timeline, after a choice: what became of a value, and the store that wrote it, or NULL.
void rf_trace_witness(const char *verb, rf_word value, size_t size, const rf_store *store);

// ---- atomics.c

// True if it is stale, and so leaves memory alone. What it read is then in `value`.
bool rf_model_atomic(rf_thread *self, rf_view *view, rf_atomic *operation);
// An exchange has failed for no reason.
void rf_model_failed_exchange(rf_thread *self, rf_view *view, const rf_atomic *exchange);

// ---- plain.c

void rf_model_write(const rf_thread *self, rf_view *view, const void *address, size_t size);
// For a stale read, memory holds the old value until rf_end_stale_read.
void rf_model_read(rf_view *view, const void *address, size_t size, const void *site);

// ---- fences.c

void rf_tsan_fence(unsigned order);
// Before an atomic operation. True if TSan must not see the operation itself.
bool rf_tsan_pass_through_fences(const void *address, bool reads, bool writes, unsigned order);

#endif
