// The run of chunks that have been claimed and not yet read, bounded in count and in bytes.
#ifndef RIFFLE_LIB_CHUNK_WINDOW_H
#define RIFFLE_LIB_CHUNK_WINDOW_H

#include "lib/chunk/shared.h"

typedef struct rf_claim {
  uint32_t index;
  uint64_t size_bytes;
  rf_chunk *chunk;
} rf_claim;

// Waits for room and claims the next chunk. False means that the worker's job is over.
bool rf_chunks_claim(rf_download *download, rf_claim *claim);

// Waits until a claimed chunk may have more of the window. False if the download is closing.
bool rf_chunks_enlarge(rf_download *download, uint32_t index, uint64_t extra_bytes);

// The chunk holds its data. From here on the reader may destroy it.
void rf_chunks_publish(rf_download *download, uint32_t index, uint64_t decoded_bytes);

// The reader gets `error` when it comes to this chunk, and no later chunk is started.
void rf_chunks_fail(rf_download *download, uint32_t index, const rf_download_error *error);

// Releases the chunks that were never read.
void rf_chunks_release(rf_download *download);

// Frees all that is left, once no thread is.
void rf_chunks_destroy(rf_download *download);

#endif
