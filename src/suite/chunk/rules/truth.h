// The result as it really is, which a download is judged against.
#ifndef RIFFLE_SUITE_CHUNK_RULES_TRUTH_H
#define RIFFLE_SUITE_CHUNK_RULES_TRUTH_H

#include <stdint.h>

enum { RF_TRUTH_MAX_CHUNKS = 8 };

typedef struct rf_truth {
  uint32_t chunk_count;
  const uint8_t *bytes[RF_TRUTH_MAX_CHUNKS];
  uint32_t sizes_bytes[RF_TRUTH_MAX_CHUNKS];
  // What the manifest says, if that is a size before decoding. Such a size is never 0.
  uint32_t packed_bytes[RF_TRUTH_MAX_CHUNKS];
} rf_truth;

static inline uint32_t rf_truth_declared_bytes(const rf_truth *truth, uint32_t chunk) {
  return truth->packed_bytes[chunk] ? truth->packed_bytes[chunk] : truth->sizes_bytes[chunk];
}

#endif
