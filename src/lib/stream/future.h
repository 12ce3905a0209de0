// Completion in two halves, so that an operator can finish futures under its own lock, where their
// order is plain to see, and run their callbacks after it.
#ifndef RIFFLE_LIB_STREAM_FUTURE_H
#define RIFFLE_LIB_STREAM_FUTURE_H

#include <riffle/stream.h>
#include <stdatomic.h>

#include "base/lock.h"
#include "lib/stream/queue.h"

struct rf_future {
  atomic_size_t references;
  rf_queue_link link;  // For whoever is to complete it.

  bool reserved;  // The library completes it. Set before anyone else has it.

  // Guards the rest. No other lock is ever taken under it.
  rf_mutex lock;
  atomic_bool finished;
  rf_result result;        // Needs no lock once `finished` is set.
  rf_listener *listeners;  // Those that have yet to run, and so can still be removed.
  rf_listener **last_listener;
  size_t listener_count;
  bool has_sleepers;
  pthread_cond_t wake;

  // The completer's own. The first listener is taken as the future finishes, which spares a lock.
  rf_listener *due;
  bool more_are_due;
};

// Acquires a new future for the library to complete. rf_future_complete then refuses to.
rf_future *rf_future_reserve(rf_future *future);

// Finishes the future and wakes its waiters, but runs no callback. False if it was finished
// already; then `result` is still the caller's.
bool rf_future_settle(rf_future *future, rf_result result);

// Runs the listeners of a future that the caller has settled.
void rf_future_notify(rf_future *future);

// Both halves: rf_future_complete for the library itself, which may finish a reserved future.
bool rf_future_finish(rf_future *future, rf_result result);

#endif
