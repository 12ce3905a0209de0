#include "lib/chunk/http/rows.h"

#include <inttypes.h>

#include "base/arrow.h"
#include "base/util.h"
#include "lib/chunk/error.h"

// Follows only brackets and strings: a parsed tree would take many times the chunk's memory.
static bool count_json_rows(const uint8_t *bytes, size_t size_bytes, uint64_t *count) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < size_bytes; i++) {
    if (bytes[i] == '"') {
      quoted = !quoted;
    } else if (quoted) {
      i += bytes[i] == '\\';
    } else if (bytes[i] == '[' || bytes[i] == '{') {
      *count += ++depth == 2;
    } else if (bytes[i] == ']' || bytes[i] == '}') {
      depth--;
    }
  }
  return depth == 0 && !quoted;
}

static bool count_rows(rf_http_format format, const uint8_t *bytes, size_t size_bytes,
                       uint64_t *count) {
  if (format == RF_FORMAT_ARROW_STREAM) return rf_count_arrow_rows(bytes, size_bytes, count);
  if (format == RF_FORMAT_JSON_ARRAY) return count_json_rows(bytes, size_bytes, count);
  *count = rf_count_lines(bytes, size_bytes);
  return true;
}

bool rf_check_rows(rf_http_format format, const uint8_t *bytes, size_t size_bytes,
                   uint64_t row_count, rf_download_error *error) {
  uint64_t count = 0;
  if (format == RF_FORMAT_UNKNOWN) return true;
  if (!count_rows(format, bytes, size_bytes, &count)) {
    rf_download_error_set(error, RF_CAUSE_CORRUPT, "the body is no whole %s",
                          format == RF_FORMAT_JSON_ARRAY ? "JSON array" : "Arrow stream");
    return false;
  }
  if (count >= row_count) return true;
  rf_download_error_set(error, RF_CAUSE_CORRUPT,
                        "the body holds %" PRIu64 " of the %" PRIu64 " rows declared", count,
                        row_count);
  return false;
}
