// The calls between an async producer and its handler, and the order that the interface asks of
// them. The caller holds one lock over all of this.
#ifndef RIFFLE_SUITE_ARROW_CALLS_H
#define RIFFLE_SUITE_ARROW_CALLS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum rf_arrow_call_kind {
  RF_CALL_SCHEMA,
  RF_CALL_TASK,
  RF_CALL_END,
  RF_CALL_SOURCE_ERROR,
  RF_CALL_OWN_ERROR,
  RF_CALL_RELEASE,
  // The handler makes these two.
  RF_CALL_REQUEST,
  RF_CALL_CANCEL,
} rf_arrow_call_kind;

// It lies on the stack of the thread that makes it.
typedef struct rf_arrow_call {
  rf_arrow_call_kind kind;
  pthread_t thread;
  struct rf_arrow_call *older;
} rf_arrow_call;

typedef struct rf_arrow_calls {
  rf_arrow_call *newest;  // Of those in progress.
  uint32_t begun;         // A bit for each kind.

  // The handler keeps these up to date.
  uint64_t tasks_owed;
  uint32_t extractions_in_doubt;  // In progress, or failed.
  bool has_refused;               // A callback returned an error.
} rf_arrow_calls;

// Reports a callback that breaks a rule, and is then false. End the call either way.
bool rf_arrow_call_begins(rf_arrow_calls *calls, rf_arrow_call *call, bool has_producer);
void rf_arrow_call_ends(rf_arrow_calls *calls, const rf_arrow_call *call);

bool rf_arrow_has_begun(const rf_arrow_calls *calls, rf_arrow_call_kind kind);
bool rf_arrow_has_failed(const rf_arrow_calls *calls);
// Whether another thread is inside `request` or `cancel`.
bool rf_arrow_producer_is_entered(const rf_arrow_calls *calls);

#endif
