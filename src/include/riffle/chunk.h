// The life of one chunk of a result. Every call but destroy is safe from any thread.
#ifndef RIFFLE_CHUNK_H
#define RIFFLE_CHUNK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rf_chunk_state {
  RF_CHUNK_PENDING,
  RF_CHUNK_URL_FETCHED,
  RF_CHUNK_DOWNLOAD_IN_PROGRESS,
  RF_CHUNK_DOWNLOAD_SUCCEEDED,
  RF_CHUNK_PROCESSING_SUCCEEDED,
  RF_CHUNK_DOWNLOAD_FAILED,
  RF_CHUNK_PROCESSING_FAILED,
  RF_CHUNK_DOWNLOAD_RETRY,
  RF_CHUNK_CANCELLED,
  RF_CHUNK_RELEASED,  // final, and legal from every other state
} rf_chunk_state;

typedef enum rf_move {
  RF_MOVE_DONE,
  RF_MOVE_LOST_RACE,  // the chunk had been released: an ordinary outcome, not a failure
  RF_MOVE_ILLEGAL,    // the caller's mistake
} rf_move;

// Runs on the thread that made the change, with locks held so that a chunk's changes arrive in
// order. It must be quick, and must not call the chunk or its download.
typedef void rf_chunk_listener(void *context, uint32_t chunk, rf_chunk_state from,
                               rf_chunk_state to);

typedef struct rf_chunk rf_chunk;

// A pending chunk, or NULL if memory ran out. `on_change` may be NULL.
rf_chunk *rf_chunk_create(uint32_t index, rf_chunk_listener *on_change, void *context);

// Frees the chunk and any data that it holds, and tells the listener nothing.
void rf_chunk_destroy(rf_chunk *chunk);

// Unless the answer is RF_MOVE_DONE the state stays. A move to RF_CHUNK_RELEASED frees the data.
rf_move rf_chunk_move(rf_chunk *chunk, rf_chunk_state to);

// Moves to RF_CHUNK_PROCESSING_SUCCEEDED and takes `data`, a block from malloc. Unless the answer
// is RF_MOVE_DONE, it frees the block.
rf_move rf_chunk_store(rf_chunk *chunk, void *data);

// Releases the chunk if nobody has yet, and gives the caller its data to free, or NULL.
void *rf_chunk_release(rf_chunk *chunk);

rf_chunk_state rf_chunk_state_of(rf_chunk *chunk);

// Such as "DOWNLOAD_FAILED", or "UNKNOWN" for a value that is no state.
const char *rf_chunk_state_name(rf_chunk_state state);

#ifdef __cplusplus
}
#endif

#endif
