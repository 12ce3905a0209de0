#include "server/content.h"

#include <stdlib.h>

bool rf_content_generate(rf_content *content, const rf_plan *plan) {
  *content = (rf_content){.format = "CSV"};
  content->chunks = calloc(RF_PLAN_MAX_CHUNKS, sizeof *content->chunks);
  if (content->chunks == NULL) return false;
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    uint32_t size_bytes = plan->chunks[i].size_bytes;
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
