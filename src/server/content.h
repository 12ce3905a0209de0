// The true, decoded bytes of a result.
#ifndef RIFFLE_SERVER_CONTENT_H
#define RIFFLE_SERVER_CONTENT_H

#include "base/util.h"
#include "server/plan.h"

typedef struct {
  uint8_t *bytes;
  size_t size_bytes;
  uint64_t row_count;
} rf_content_chunk;

typedef struct {
  const char *format;  // as the manifest names it
  rf_content_chunk *chunks;
  uint32_t chunk_count;
} rf_content;

// rf_plan_fill's rows. False if memory ran out. Either way, rf_content_free undoes it.
bool rf_content_generate(rf_content *content, const rf_plan *plan);
void rf_content_free(rf_content *content);

#endif
