// Checks that work is done on a pool of one thread, which its first task identifies.
#ifndef RIFFLE_SUITE_STREAM_ADAPTERS_POOL_WATCH_H
#define RIFFLE_SUITE_STREAM_ADAPTERS_POOL_WATCH_H

#include <pthread.h>
#include <riffle/stream.h>

// All zeros expects nothing.
typedef struct rf_pool_watch {
  rf_generator generator;
  rf_generator *source;
  rf_task first_task;
  // In observer sections only.
  bool knows_thread;
  pthread_t thread;
} rf_pool_watch;

// Stands in for `*source`, and expects each of its pulls on the pool. The pool must have had no
// task, and the watch must outlast it.
void rf_pool_watch_start(rf_pool_watch *watch, rf_pool *pool, rf_generator **source);
void rf_pool_watch_expect(const rf_pool_watch *watch, const char *what);

#endif
