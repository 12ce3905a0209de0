// Lets one thread wait for one callback.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_LATCH_H
#define RIFFLE_SUITE_STREAM_SCENARIO_LATCH_H

#include <riffle/subject.h>

#include "base/lock.h"

typedef struct rf_item_latch {
  rf_mutex lock;
  pthread_cond_t wake;
  bool is_open;
  bool has_sleeper;
  rf_item item;
} rf_item_latch;

#define RF_ITEM_LATCH_INIT {.lock = RF_MUTEX_INIT, .wake = PTHREAD_COND_INITIALIZER}

// An rf_answer.
static inline void rf_item_latch_open(void *argument, rf_item item) {
  rf_item_latch *latch = argument;
  rf_lock(&latch->lock);
  latch->item = item;
  latch->is_open = true;
  if (latch->has_sleeper) pthread_cond_signal(&latch->wake);
  rf_unlock(&latch->lock);
}

// For a callback that brings no item, such as `closed`.
static inline void rf_item_latch_open_empty(void *latch) {
  rf_item_latch_open(latch, (rf_item){0});
}

// Waits, then destroys the latch.
static inline rf_item rf_item_latch_await(rf_item_latch *latch) {
  rf_lock(&latch->lock);
  latch->has_sleeper = true;
  while (!latch->is_open) rf_wait(&latch->wake, &latch->lock);
  rf_unlock(&latch->lock);
  pthread_cond_destroy(&latch->wake);
  rf_mutex_destroy(&latch->lock);
  return latch->item;
}

#endif
