// `bound-exceeded`, for chunks and bytes. A chunk is held from its first request until it has been
// read or released.
#ifndef RIFFLE_CHECK_CHUNK_BOUNDS_H
#define RIFFLE_CHECK_CHUNK_BOUNDS_H

#include <stdbool.h>

#include "check/chunk/truth.h"

typedef struct rf_chunk_bounds {
  const rf_truth *truth;
  uint32_t max_chunks;
  uint64_t max_bytes;
  bool held[RF_TRUTH_MAX_CHUNKS];
  bool met_chunks, met_bytes;  // whether the next chunk would have been one too many
} rf_chunk_bounds;

// `first_unread` leaves out what the consumer has, and what a read under way may have taken.
void rf_chunk_bounds_hold(rf_chunk_bounds *bounds, uint32_t chunk, uint32_t first_unread);

#endif
