// The bytes that storage sends for a chunk, sound or damaged.
#ifndef RIFFLE_SERVER_BODY_H
#define RIFFLE_SERVER_BODY_H

#include "server/content.h"

typedef struct {
  uint8_t *bytes;  // NULL if memory ran out
  size_t size_bytes;
  bool owned;  // to be freed; otherwise they are the chunk's own
} rf_body;

// In `frames` LZ4 frames, or as it is for 0. Only the faults that damage a whole response have an
// effect, and the damage always shows in the decoded size or in a checksum.
rf_body rf_body_of(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault);

#endif
