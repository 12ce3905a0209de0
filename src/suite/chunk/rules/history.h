// `illegal-transition`: each chunk's history must be a path in the table of states. The table and
// the names are the checker's own, so that a mistake in a subject's copy shows.
#ifndef RIFFLE_SUITE_CHUNK_RULES_HISTORY_H
#define RIFFLE_SUITE_CHUNK_RULES_HISTORY_H

#include <riffle/chunk.h>
#include <stdbool.h>

enum { RF_CHUNK_STATES = RF_CHUNK_RELEASED + 1 };

// One chunk's. It starts as zeros.
typedef struct rf_history {
  rf_chunk_state state;
  bool holds_buffer;  // from the start of its download until its release
  uint32_t starts;    // moves to DOWNLOAD_IN_PROGRESS
} rf_history;

// Checks a change of state, and puts it on the timeline.
void rf_history_note(rf_history *history, uint32_t chunk, rf_chunk_state from, rf_chunk_state to);

// For a subject that reports each attempt: checks that the one now beginning, from 1, was.
void rf_history_expect_start(const rf_history *history, uint32_t chunk, uint32_t attempt);

bool rf_history_allows(rf_chunk_state from, rf_chunk_state to);
const char *rf_history_name(rf_chunk_state state);

#endif
