#include "suite/chunk/rules/bounds.h"

#include <inttypes.h>
#include <sys/param.h>

#include "worker/harness/harness.h"

void rf_chunk_bounds_hold(rf_chunk_bounds *b, uint32_t chunk, uint32_t first_unread) {
  b->held[chunk] = true;
  uint32_t chunks = 0;
  uint64_t bytes = 0;
  for (uint32_t i = first_unread; i < b->truth->chunk_count; i++) {
    chunks += b->held[i];
    bytes += b->held[i] ? rf_truth_declared_bytes(b->truth, i) : 0;
  }
  if (chunks > b->max_chunks) {
    rf_fail("bound-exceeded", "With chunk %u the download held %u chunks, but the bound is %u.",
            chunk, chunks, b->max_chunks);
  } else if (bytes > b->max_bytes && bytes > rf_truth_declared_bytes(b->truth, chunk)) {
    rf_fail("bound-exceeded",
            "With chunk %u the download held %" PRIu64 " bytes, but the bound is %" PRIu64 ".",
            chunk, bytes, b->max_bytes);
  }
  if (chunk + 1 < b->truth->chunk_count) {
    b->met_chunks |= chunks == b->max_chunks;
    b->met_bytes |= bytes + b->truth->sizes_bytes[chunk + 1] > b->max_bytes;
  }
}

void rf_chunk_bounds_unpack(rf_chunk_bounds *b, uint32_t chunk, uint32_t first_unread) {
  b->unpacked[chunk] = true;
  uint64_t bytes = 0;
  for (uint32_t i = first_unread + 1; i < b->truth->chunk_count; i++) {
    if (!b->held[i]) continue;
    bytes += b->unpacked[i] ? b->truth->sizes_bytes[i] : rf_truth_declared_bytes(b->truth, i);
  }
  if (bytes <= b->max_bytes) return;
  rf_fail("bound-exceeded",
          "With chunk %u unpacked the download held %" PRIu64
          " bytes beyond the next chunk, but the bound is %" PRIu64 ".",
          chunk, bytes, b->max_bytes);
}

// Of the first chunk from `*chunk` on that is not empty, which it then steps past.
static uint64_t take_size_bytes(const rf_truth *truth, uint32_t *chunk) {
  uint64_t size_bytes = 0;
  while (size_bytes == 0 && *chunk < truth->chunk_count)
    size_bytes = truth->sizes_bytes[(*chunk)++];
  return size_bytes;
}

// A read under way may have taken a chunk out of the window, which makes the one after it first. A
// packed first chunk may grow though the window is full, and is held in both forms meanwhile.
void rf_chunk_bounds_weigh(const rf_chunk_bounds *b, uint64_t heap_bytes, uint32_t next,
                           bool is_reading) {
  uint64_t packed_bytes = 0;
  for (uint32_t i = next; i < b->truth->chunk_count; i++) packed_bytes += b->truth->packed_bytes[i];
  uint64_t taken_bytes = is_reading ? take_size_bytes(b->truth, &next) : 0;
  uint64_t first_bytes = take_size_bytes(b->truth, &next);
  uint64_t window_bytes =
      packed_bytes > 0 ? b->max_bytes + first_bytes + packed_bytes : MAX(b->max_bytes, first_bytes);
  uint64_t allowed_bytes = taken_bytes + window_bytes + RF_BOOKKEEPING_BYTES;
  if (heap_bytes <= allowed_bytes) return;
  rf_fail("bound-exceeded",
          "The download held %" PRIu64 " bytes of heap, but its bound of %" PRIu64
          " allows for %" PRIu64 " with the chunks that are due.",
          heap_bytes, b->max_bytes, allowed_bytes);
}

// A packed chunk may have taken room for either of its sizes.
static uint32_t most_bytes(const rf_truth *truth, uint32_t chunk) {
  uint32_t declared_bytes = rf_truth_declared_bytes(truth, chunk);
  return declared_bytes > truth->sizes_bytes[chunk] ? declared_bytes : truth->sizes_bytes[chunk];
}

void rf_chunk_bounds_expect_full(const rf_chunk_bounds *b, uint32_t first_unread, uint32_t next) {
  if (next == b->truth->chunk_count || next - first_unread >= b->max_chunks) return;
  uint64_t bytes = 0;
  for (uint32_t i = first_unread; i <= next; i++) bytes += most_bytes(b->truth, i);
  if (next > first_unread && bytes > b->max_bytes) return;
  rf_fail("slot-lost", "All was quiet, and chunk %u had not been started, though there was room.",
          next);
}
