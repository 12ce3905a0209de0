// The bytes that storage sends for a chunk, sound or damaged.
#ifndef RIFFLE_SERVER_BODY_H
#define RIFFLE_SERVER_BODY_H

#include <stdio.h>

#include "server/content.h"

typedef struct {
  uint8_t *bytes;  // NULL if memory ran out
  size_t size_bytes;
  bool owned;  // to be freed; otherwise they are the chunk's own
} rf_body;

void rf_body_free(rf_body body);

// What is written to `file` becomes a body. It must not move until it has ended.
typedef struct {
  FILE *file;
  char *bytes;
  size_t size_bytes;
} rf_body_writer;

// False if memory ran out.
bool rf_body_begin(rf_body_writer *writer);
rf_body rf_body_end(rf_body_writer *writer);

// In `frames` LZ4 frames, or as it is for 0. An Arrow stream has a frame for each message instead,
// as the real service sends it. Only the faults that damage a whole response have an effect, and
// the damage always shows in the decoded size or in a checksum.
rf_body rf_body_of(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault);

rf_body rf_body_gzip(const uint8_t *bytes, size_t size_bytes);
// Its bytes are NULL unless these are one whole gzip stream of at most `max_bytes`.
rf_body rf_body_gunzip(const uint8_t *bytes, size_t size_bytes, size_t max_bytes);

#endif
