// Completion in two halves, so that an operator can finish futures under its own lock, where their
// order is plain to see, and run their callbacks after it.
#ifndef RIFFLE_STREAM_FUTURE_H
#define RIFFLE_STREAM_FUTURE_H

#include <riffle/stream.h>
#include <stdatomic.h>

#include "base/lock.h"
#include "stream/queue.h"

struct rf_future {
  atomic_size_t references;
  rf_queue_link link;  // For whoever is to complete it.

  // Guards the rest until `finished` is set, after which nothing is added. No other lock is ever
  // taken under it.
  rf_mutex lock;
  atomic_bool finished;
  rf_result result;
  rf_listener *listeners;
  rf_listener **last_listener;
  bool has_sleepers;
  pthread_cond_t wake;
};

// Finishes the future and wakes its waiters, but runs no callback. False if it was finished
// already; then `result` is still the caller's.
bool rf_future_settle(rf_future *future, rf_result result);

// Runs the listeners of a future that the caller has settled.
void rf_future_notify(rf_future *future);

#endif
