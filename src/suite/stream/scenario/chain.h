// One run of the stream scenario: fake sources, a chain of subjects with a ledger each, and a
// consumer. Usually the chain is one subject long.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_CHAIN_H
#define RIFFLE_SUITE_STREAM_SCENARIO_CHAIN_H

#include "suite/stream/rules/ledger.h"
#include "suite/stream/scenario/arena.h"
#include "suite/stream/scenario/plan.h"
#include "suite/stream/scenario/reach.h"
#include "suite/stream/scenario/workers.h"

// Each operator knows a value by an id of its own, so that a drop says who dropped it.
enum { RF_ID_STRIDE = 1000000 };

typedef struct rf_operator {
  struct rf_chain *chain;
  const rf_subject *subject;
  void *stream;
  rf_ledger ledger;
  char name[RF_NAME_SIZE];
} rf_operator;

typedef struct rf_chain {
  rf_stream_plan plan;
  uint32_t count;
  rf_subject subjects[RF_MAX_OPERATORS];
  rf_operator operators[RF_MAX_OPERATORS];
  rf_workers workers;
  rf_run_arena arena;
  // In observer sections only.
  uint32_t reached;  // A bit for each rf_variation.
  uint32_t failures;
} rf_chain;

// rf_check_stream for up to RF_MAX_OPERATORS subjects, each reading the one before. Only the first
// may flatten. A finding names the subject to blame.
void rf_check_chain(const rf_subject *subjects, uint32_t count);

// The operator that was given this value, in the run that is under way.
rf_operator *rf_operator_of(int id);

// operator.c: the subject's calls, each told to the ledger.
void rf_operator_pull(rf_operator *self, rf_answer *answer, void *argument);
void rf_operator_cancel(rf_operator *self);
void rf_operator_close(rf_operator *self, void (*closed)(void *argument), void *argument);

// consumer.c: reads the last operator as planned, until it is time to close, or until a close
// from a callback has completed.
void rf_consume(rf_chain *chain);

#endif
