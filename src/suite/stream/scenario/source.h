// The sources that a subject reads: a fake that follows a script, or the operator before it.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_SOURCE_H
#define RIFFLE_SUITE_STREAM_SCENARIO_SOURCE_H

#include "suite/stream/scenario/chain.h"

struct rf_source {
  rf_inlet input;
  rf_operator *reader;
  rf_operator *upstream;  // Or else it is a fake:
  const rf_script *script;
  bool used_workers;  // In observer sections only.
};

// A pull of a source.
typedef struct rf_source_call {
  rf_work work;
  rf_source *source;
  uint32_t position;
  rf_item item;
  rf_answer *answer;
  void *argument;
} rf_source_call;

// The source of `reader`: the operator before it, or the plan's fake.
rf_source *rf_source_for(rf_operator *reader);

// Tells the ledger, then the subject, of `call->item`.
void rf_source_answer(rf_source_call *call);

// fake.c
void rf_fake_pull(rf_source_call *call);
void rf_fake_close(rf_source *source, rf_work *finish);

#endif
