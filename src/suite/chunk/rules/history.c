#include "suite/chunk/rules/history.h"

#include "worker/harness/harness.h"

#define STATE(name) (1U << RF_CHUNK_##name)

// `after` lists the states that each may follow.
static const struct {
  const char *name;
  const char *phrase;
  unsigned after;
} states[RF_CHUNK_STATES + 1] = {
    [RF_CHUNK_PENDING] = {"PENDING", "is pending", 0},
    [RF_CHUNK_URL_FETCHED] = {"URL_FETCHED", "has a link", STATE(PENDING) | STATE(DOWNLOAD_RETRY)},
    [RF_CHUNK_DOWNLOAD_IN_PROGRESS] = {"DOWNLOAD_IN_PROGRESS", "in progress",
                                       STATE(URL_FETCHED) | STATE(DOWNLOAD_RETRY)},
    [RF_CHUNK_DOWNLOAD_SUCCEEDED] = {"DOWNLOAD_SUCCEEDED", "downloaded",
                                     STATE(DOWNLOAD_IN_PROGRESS)},
    [RF_CHUNK_PROCESSING_SUCCEEDED] = {"PROCESSING_SUCCEEDED", "ready", STATE(DOWNLOAD_SUCCEEDED)},
    [RF_CHUNK_DOWNLOAD_FAILED] = {"DOWNLOAD_FAILED", "failed",
                                  STATE(PENDING) | STATE(URL_FETCHED) |
                                      STATE(DOWNLOAD_IN_PROGRESS) | STATE(DOWNLOAD_RETRY)},
    [RF_CHUNK_PROCESSING_FAILED] = {"PROCESSING_FAILED", "is corrupt", STATE(DOWNLOAD_SUCCEEDED)},
    [RF_CHUNK_DOWNLOAD_RETRY] = {"DOWNLOAD_RETRY", "awaits a retry",
                                 STATE(DOWNLOAD_FAILED) | STATE(PROCESSING_FAILED)},
    [RF_CHUNK_CANCELLED] = {"CANCELLED", "cancelled",
                            STATE(PENDING) | STATE(URL_FETCHED) | STATE(DOWNLOAD_IN_PROGRESS) |
                                STATE(DOWNLOAD_RETRY)},
    [RF_CHUNK_RELEASED] = {"CHUNK_RELEASED", "released", STATE(RELEASED) - 1},
    [RF_CHUNK_STATES] = {"UNKNOWN", "is in no known state", 0},
};

static unsigned row(rf_chunk_state state) {
  return (unsigned)state < RF_CHUNK_STATES ? (unsigned)state : RF_CHUNK_STATES;
}

bool rf_history_allows(rf_chunk_state from, rf_chunk_state to) {
  return states[row(to)].after & (1U << row(from));
}

const char *rf_history_name(rf_chunk_state state) {
  return states[row(state)].name;
}

void rf_history_note(rf_history *history, uint32_t chunk, rf_chunk_state from, rf_chunk_state to) {
  rf_event_about("chunk", chunk, "chunk %u %s", chunk, states[row(to)].phrase);
  if (from != history->state) {
    rf_fail("illegal-transition", "Chunk %u went from %s to %s, but it was last seen in %s.", chunk,
            rf_history_name(from), rf_history_name(to), rf_history_name(history->state));
  } else if (!rf_history_allows(from, to)) {
    rf_fail("illegal-transition", "Chunk %u went from %s to %s, which is never legal.", chunk,
            rf_history_name(from), rf_history_name(to));
  }
  history->state = to;
  history->starts += to == RF_CHUNK_DOWNLOAD_IN_PROGRESS;
  if (to == RF_CHUNK_DOWNLOAD_IN_PROGRESS) history->holds_buffer = true;
  if (to == RF_CHUNK_RELEASED) history->holds_buffer = false;
}

// A released chunk takes no move, and a request for it is `work-after-close` if it is anything.
void rf_history_expect_start(const rf_history *history, uint32_t chunk, uint32_t attempt) {
  if (history->starts >= attempt || history->state == RF_CHUNK_RELEASED) return;
  rf_fail("illegal-transition", "Attempt %u at chunk %u began, but its history has only %u.",
          attempt, chunk, history->starts);
}
