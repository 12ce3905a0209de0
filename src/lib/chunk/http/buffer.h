// Bytes that grow as they arrive. Start it as zeros, and free `bytes`.
#ifndef RIFFLE_LIB_CHUNK_HTTP_BUFFER_H
#define RIFFLE_LIB_CHUNK_HTTP_BUFFER_H

#include <stdlib.h>
#include <string.h>

#include "lib/chunk/error.h"

typedef struct rf_buffer {
  char *bytes;
  size_t size_bytes, capacity_bytes;
} rf_buffer;

static inline bool rf_buffer_append(rf_buffer *b, const void *bytes, size_t size_bytes,
                                    rf_download_error *error) {
  if (!b->bytes || size_bytes > b->capacity_bytes - b->size_bytes) {
    size_t capacity_bytes = 2 * (b->size_bytes + size_bytes) + 1;
    char *grown = realloc(b->bytes, capacity_bytes);
    if (!grown) {
      rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory for a reply");
      return false;
    }
    b->bytes = grown;
    b->capacity_bytes = capacity_bytes;
  }
  memcpy(b->bytes + b->size_bytes, bytes, size_bytes);
  b->size_bytes += size_bytes;
  return true;
}

#endif
