#include "server/content.h"

#include <stdlib.h>

bool rf_content_generate(rf_content *content, const rf_plan *plan, bool as_ids) {
  *content = (rf_content){.format = as_ids ? "ARROW_STREAM" : "CSV"};
  content->chunks = calloc(RF_PLAN_MAX_CHUNKS, sizeof *content->chunks);
  if (content->chunks == NULL) return false;
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    uint32_t size_bytes = plan->chunks[i].size_bytes;
    if (as_ids) {
      content->chunks[content->chunk_count++].row_count = size_bytes / RF_PLAN_ROW_BYTES;
      continue;
    }
    uint8_t *bytes = malloc((size_t)size_bytes + 1);
    if (bytes == NULL) return false;
    rf_plan_fill(i, bytes, size_bytes);
    content->chunks[content->chunk_count++] =
        (rf_content_chunk){bytes, size_bytes, rf_count_lines(bytes, size_bytes)};
  }
  return true;
}

void rf_content_free(rf_content *content) {
  for (uint32_t i = 0; i < content->chunk_count; i++) free(content->chunks[i].bytes);
  free(content->chunks);
  *content = (rf_content){0};
}

uint64_t rf_content_rows_before(const rf_content *content, uint32_t index) {
  uint64_t rows = 0;
  for (uint32_t i = 0; i < index; i++) rows += content->chunks[i].row_count;
  return rows;
}

uint64_t rf_content_bytes_before(const rf_content *content, uint32_t index) {
  uint64_t size_bytes = 0;
  for (uint32_t i = 0; i < index; i++) size_bytes += content->chunks[i].size_bytes;
  return size_bytes;
}
