// The result as it really is, which a download is judged against.
#ifndef RIFFLE_CHECK_CHUNK_TRUTH_H
#define RIFFLE_CHECK_CHUNK_TRUTH_H

#include <stdint.h>

enum { RF_TRUTH_MAX_CHUNKS = 8 };

typedef struct rf_truth {
  uint32_t chunk_count;
  const uint8_t *bytes[RF_TRUTH_MAX_CHUNKS];
  uint32_t sizes_bytes[RF_TRUTH_MAX_CHUNKS];
} rf_truth;

#endif
