// What code built with preemption calls. Such programs outlive a release of riffle, so these types
// may only grow at their ends.
#ifndef RIFFLE_WORKER_SCHED_MEMORY_HOOKED_H
#define RIFFLE_WORKER_SCHED_MEMORY_HOOKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "worker/sched/model/access.h"

__extension__ typedef unsigned __int128 rf_word;

typedef enum {
  RF_ATOMIC_LOAD = 0,
  RF_ATOMIC_STORE = 1,
  RF_ATOMIC_UPDATE = 2,
  RF_ATOMIC_COMPARE = 3,  // and exchange
} rf_atomic_kind;

typedef struct {
  rf_word value;  // that it would store
  rf_word expected;
  const void *address;
  const void *site;
  uint8_t kind;  // rf_atomic_kind
  uint8_t size;
  uint8_t order, failure_order;  // as __ATOMIC_RELAXED and the rest
} rf_atomic;

typedef enum {
  RF_CARRY_OUT = 0,
  RF_CARRY_OUT_UNSEEN = 1,  // by TSan
  RF_IS_DONE = 2,           // change nothing, and give `value`
} rf_atomic_course;

// Each `site` is where the hook returns to.
typedef struct {
  // A module says these as it is loaded. A program with no atomics pays nothing for the model.
  void (*has_hooks)(const void *begin, const void *end);
  void (*has_atomics)(void);
  void (*has_fences)(void);

  void (*before_access)(rf_access access, const void *address, size_t size, const void *site);
  // `from` is NULL for a fill.
  void (*before_copy)(const void *to, const void *from, size_t size, const void *site);
  // Called after `before_access`, with the operation to follow at once.
  rf_atomic_course (*settle)(rf_atomic *operation);
  // Called before a weak exchange, which is not made if it gives true.
  bool (*fails_weakly)(const rf_atomic *exchange);
  void (*fence)(unsigned order, const void *site);

  // These two are NULL while there is no need of them.
  void (*enter)(const void *site, const void *caller);
  void (*leave)(const void *site);
} rf_hooked_calls;

extern __attribute__((visibility("default"))) rf_hooked_calls rf_hooked;

#endif
