// Judges calls that raced on one chunk: some order of them, true to which ended before which
// began, must give the same answers on a sequential model of the state machine.
#ifndef RIFFLE_SUITE_CHUNK_RULES_MODEL_H
#define RIFFLE_SUITE_CHUNK_RULES_MODEL_H

#include <riffle/chunk.h>

enum { RF_MODEL_MAX_CALLS = 16 };

typedef enum rf_chunk_verb {
  RF_VERB_MOVE,     // answers an rf_move
  RF_VERB_STORE,    // the same
  RF_VERB_RELEASE,  // answers the `data` that it was given back, or 0
  RF_VERB_LOOK,     // answers the state
} rf_chunk_verb;

typedef struct rf_chunk_call {
  rf_chunk_verb verb;
  rf_chunk_state to;  // for a move or a store
  uint32_t data;      // for a store: a tag other than 0
  uint32_t answer;
  uint32_t began, ended;  // on one counter for all threads
} rf_chunk_call;

typedef struct rf_chunk_model {
  rf_chunk_state state;
  uint32_t data;
} rf_chunk_model;

// `last` is the state that the chunk's listener heard of last.
void rf_chunk_model_check(rf_chunk_model start, const rf_chunk_call *calls, uint32_t count,
                          rf_chunk_state last);

#endif
