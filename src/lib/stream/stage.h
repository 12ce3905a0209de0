// What every operator shares: the queue of pulls, the first error, the end and close.
//
// Two things make the order evident.
//  - A pull's future is finished only under the stage's lock, and only from the head of `waiting`.
//    So futures finish in the order handed out, whatever their callbacks do afterwards.
//  - One thread at a time, the driver, pulls sources and runs callbacks, with the lock dropped for
//    each call. Any other thread records its news and leaves. So no source is entered twice, and
//    ready values make a loop where they could have made a recursion.
//
// Functions named _locked need the lock. Those that say "calls out" drop it and take it again.
#ifndef RIFFLE_LIB_STREAM_STAGE_H
#define RIFFLE_LIB_STREAM_STAGE_H

#include <riffle/stream.h>

#include "base/lock.h"
#include "lib/stream/queue.h"

typedef struct rf_stage rf_stage;

// An operator's own part. All but `destroy` run with the lock held.
typedef struct rf_stage_type {
  // Moves out the value that is due to the oldest pull, if there is one. Not after a stop.
  bool (*take)(rf_stage *stage, rf_result *value);
  // Starts one piece of work, or returns false if none is due. Driver only; not after a stop.
  bool (*start)(rf_stage *stage);
  // Closes the sources and discards the values. Driver only; once, after the stop.
  void (*release)(rf_stage *stage);
  // Frees what the operator allocated, when nothing is outstanding.
  void (*destroy)(rf_stage *stage);
} rf_stage_type;

// The first member of an operator. `lock` guards the operator's fields as well.
struct rf_stage {
  rf_generator generator;
  const rf_stage_type *type;
  rf_pool *pool;  // If set, the driver runs there.
  rf_task task;

  rf_mutex lock;
  rf_queue waiting;  // Pending futures.
  rf_queue settled;  // Finished futures whose callbacks have yet to run.
  size_t calls;      // Unanswered rf_stage_calls. Terminals wait for these.
  size_t cleanups;   // Unfinished closes and drops. Close waits for these too.
  bool started;
  bool driving;
  bool has_driver;  // `driving` is set earlier, while a pool has yet to start it.
  pthread_t driver;
  bool stopped;     // No more values will be delivered.
  rf_error *error;  // Why, until a pull takes it.
  bool released;
  void (*closed)(void *argument);
  void *closed_argument;
};

// A pull of a source, or a call of a map function, in flight. Its memory must last until it is
// answered or the stage is destroyed.
typedef struct rf_stage_call {
  rf_stage *stage;
  // Takes the answer, with the lock held. After a stop, answers are discarded instead.
  void (*answer)(struct rf_stage_call *call, rf_result result);
  rf_listener listener;
} rf_stage_call;

// A zeroed operator of `size` bytes, or NULL without memory.
void *rf_stage_new(size_t size, const rf_stage_type *type);

// Ends the stream, with `error` unless that is NULL. Only the first stop counts.
void rf_stage_stop_locked(rf_stage *stage, rf_error *error) RF_REQUIRES(stage->lock);

// Finishes the pulls that can be finished, and drives unless another thread does. Every change of
// state ends with this. The stage may be gone when it returns.
void rf_stage_advance_and_unlock(rf_stage *stage) RF_RELEASES(stage->lock);

// Each of these calls out. The first two are for the driver.
void rf_stage_pull_locked(rf_stage *stage, rf_stage_call *call, rf_generator *source)
    RF_REQUIRES(stage->lock);
void rf_stage_apply_locked(rf_stage *stage, rf_stage_call *call, rf_map_function *function,
                           void *context, rf_value value) RF_REQUIRES(stage->lock);
void rf_stage_close_source_locked(rf_stage *stage, rf_generator *source) RF_REQUIRES(stage->lock);
void rf_stage_discard_locked(rf_stage *stage, rf_result result) RF_REQUIRES(stage->lock);

#endif
