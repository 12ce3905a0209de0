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

// rf_plan_fill's rows; or with `as_ids`, only how many they are. False if memory ran out. Either
// way, rf_content_free undoes it.
bool rf_content_generate(rf_content *content, const rf_plan *plan, bool as_ids);
void rf_content_free(rf_content *content);

// Of the chunks before `index`.
uint64_t rf_content_rows_before(const rf_content *content, uint32_t index);
uint64_t rf_content_bytes_before(const rf_content *content, uint32_t index);

#endif
