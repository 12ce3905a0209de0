// `bound-exceeded` and `slot-lost`, for chunks and bytes. A chunk is held from its first request
// until it has been read or released.
#ifndef RIFFLE_SUITE_CHUNK_RULES_BOUNDS_H
#define RIFFLE_SUITE_CHUNK_RULES_BOUNDS_H

#include <stdbool.h>

#include "suite/chunk/rules/truth.h"

typedef struct rf_chunk_bounds {
  const rf_truth *truth;
  uint32_t max_chunks;
  uint64_t max_bytes;
  bool held[RF_TRUTH_MAX_CHUNKS];
  bool unpacked[RF_TRUTH_MAX_CHUNKS];
  bool met_chunks, met_bytes;  // whether the next chunk would have been one too many
} rf_chunk_bounds;

// `first_unread` leaves out what the consumer has, and what a read under way may have taken.
void rf_chunk_bounds_hold(rf_chunk_bounds *bounds, uint32_t chunk, uint32_t first_unread);

// Call it when a thread and a connection are free, and nothing can run or is in backoff. `next` is
// the first chunk that has not been requested.
void rf_chunk_bounds_expect_full(const rf_chunk_bounds *bounds, uint32_t first_unread,
                                 uint32_t next);

// What a downloader may hold besides chunks.
enum { RF_BOOKKEEPING_BYTES = 16 << 10 };

// Judges the bytes that the downloader really holds. `next` is the first chunk not yet read.
void rf_chunk_bounds_weigh(const rf_chunk_bounds *bounds, uint64_t heap_bytes, uint32_t next,
                           bool is_reading);

// A packed chunk takes its decoded size. Only the first unread one may pass the bound by that.
void rf_chunk_bounds_unpack(rf_chunk_bounds *bounds, uint32_t chunk, uint32_t first_unread);

#endif
