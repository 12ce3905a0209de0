#include "server/rows.h"

#include <inttypes.h>

#include "server/arrow_writer.h"

static void write_batch(FILE *to, rf_form form, uint64_t first, uint64_t end) {
  if (form.arrow_metadata != NULL) {
    if (end > first) rf_arrow_write_batch(to, first, end - first);
    return;
  }
  for (uint64_t id = first; id < end; id++) {
    fprintf(to, "%s[\"%" PRIu64 "\"]", ftell(to) > 0 ? "," : "", id);
  }
}

static rf_body encode(rf_rows rows, rf_form form, rf_fault_kind fault) {
  rf_body_writer writer;
  if (!rf_body_begin(&writer)) return (rf_body){0};
  bool is_arrow = form.arrow_metadata != NULL;
  bool is_cut = fault == RF_FAULT_CUT_AT_BATCH;
  uint64_t end = rows.first + rows.count;
  if (is_arrow) rf_arrow_write_schema(writer.file, form.arrow_metadata);
  for (uint32_t i = 0; i + is_cut < rows.batches; i++) {
    write_batch(writer.file, form, rows.first + rows.count * i / rows.batches,
                rows.first + rows.count * (i + 1) / rows.batches);
  }
  if (fault == RF_FAULT_OVERSIZED) write_batch(writer.file, form, end, end + 1);
  if (is_arrow && !is_cut) rf_arrow_write_end(writer.file);
  return rf_body_end(&writer);
}

rf_body rf_rows_body(rf_rows rows, rf_form form, rf_fault_kind fault) {
  rf_body body = encode(rows, form, fault);
  bool is_corrupt = fault == RF_FAULT_CORRUPT;
  if (body.bytes != NULL && form.packing != RF_UNPACKED) {
    const rf_content_chunk encoded = {.bytes = body.bytes, .size_bytes = body.size_bytes};
    rf_body packed = form.packing == RF_IN_GZIP
                         ? rf_body_gzip(body.bytes, body.size_bytes)
                         : rf_body_of(&encoded, 1, is_corrupt ? fault : RF_FAULT_NONE);
    rf_body_free(body);
    body = packed;
  }
  if (is_corrupt && form.packing != RF_IN_LZ4) body.size_bytes /= 2;
  return body;
}
