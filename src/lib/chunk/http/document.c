#include "lib/chunk/http/document.h"

#include <ctype.h>

#include "base/arrow.h"

static const uint8_t arrow_end[] = {0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0};

// For a result with no chunks. The lines are the marker and size; the root's offset; the Message's
// field places, then its table (version 5, a schema); the Schema's, then its empty list of fields.
// clang-format off
static const uint8_t arrow_no_columns[] = {
    0xff, 0xff, 0xff, 0xff, 48, 0, 0, 0,
    16, 0, 0, 0,
    10, 0, 12, 0, 8, 0, 10, 0, 4, 0, 0, 0,
    12, 0, 0, 0, 16, 0, 0, 0, 4, 0, RF_ARROW_SCHEMA, 0,
    8, 0, 8, 0, 0, 0, 4, 0,
    8, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0};
// clang-format on

static bool refuse(const rf_document *d, const char *why, rf_download_error *error) {
  rf_download_error_set(error, RF_CAUSE_CORRUPT, "chunk %u %s; --raw writes the chunks as they are",
                        d->chunks, why);
  return false;
}

// A stream that stops between messages reads as a whole one, so one byte always stays behind.
static bool write_arrow(rf_document *d, const uint8_t *bytes, size_t size_bytes,
                        rf_download_error *error) {
  if (d->begun && !d->write((const uint8_t[]){d->last_byte, bytes[0]}, 2, error)) return false;
  size_t written_bytes = d->begun ? 1 : 0;
  d->begun = true;
  d->last_byte = bytes[size_bytes - 1];
  return d->write(bytes + written_bytes, size_bytes - written_bytes - 1, error);
}

static bool add_schema(rf_document *d, const rf_arrow_message *m, rf_download_error *error) {
  if (!d->begun) {
    return rf_buffer_append(&d->schema, m->bytes, m->size_bytes, error) &&
           write_arrow(d, m->bytes, m->size_bytes, error);
  }
  bool same = m->size_bytes == d->schema.size_bytes &&
              memcmp(m->bytes, d->schema.bytes, m->size_bytes) == 0;
  return same || refuse(d, "has another schema than the first", error);
}

// Dictionaries pass through: in a stream, a later one replaces the one before.
static bool add_arrow(rf_document *d, const uint8_t *bytes, size_t size_bytes,
                      rf_download_error *error) {
  rf_arrow_reader reader = {.bytes = bytes, .size_bytes = size_bytes};
  for (rf_arrow_message m; rf_arrow_next(&reader, &m);) {
    if (m.kind == RF_ARROW_SCHEMA) {
      if (!add_schema(d, &m, error)) return false;
    } else if (m.kind != RF_ARROW_END) {
      if (!d->begun) return refuse(d, "has no Arrow schema", error);
      if (!write_arrow(d, m.bytes, m.size_bytes, error)) return false;
    }
  }
  return !reader.damaged || refuse(d, "is no whole Arrow stream", error);
}

static void trim(const uint8_t **start, const uint8_t **end) {
  while (*start < *end && isspace(**start)) ++*start;
  while (*start < *end && isspace((*end)[-1])) --*end;
}

static bool add_json(rf_document *d, const uint8_t *start, const uint8_t *end,
                     rf_download_error *error) {
  trim(&start, &end);
  if (end - start < 2 || *start != '[' || end[-1] != ']') {
    return refuse(d, "is no JSON array", error);
  }
  start++;
  end--;
  trim(&start, &end);
  if (start == end) return true;
  const char *opening = d->begun ? "," : "[";
  d->begun = true;
  return d->write(opening, 1, error) && d->write(start, (size_t)(end - start), error);
}

// Only the first chunk has a header. A chunk's last row may lack its line break.
static bool add_csv(rf_document *d, const uint8_t *bytes, size_t size_bytes,
                    rf_download_error *error) {
  if (d->begun && d->last_byte != '\n' && !d->write("\n", 1, error)) return false;
  d->begun = true;
  d->last_byte = bytes[size_bytes - 1];
  return d->write(bytes, size_bytes, error);
}

static bool add(rf_document *d, const uint8_t *bytes, size_t size_bytes, rf_download_error *error) {
  switch (d->format) {
    case RF_FORMAT_ARROW_STREAM:
      return add_arrow(d, bytes, size_bytes, error);
    case RF_FORMAT_JSON_ARRAY:
      return add_json(d, bytes, bytes + size_bytes, error);
    case RF_FORMAT_CSV:
      return add_csv(d, bytes, size_bytes, error);
    default:
      return d->write(bytes, size_bytes, error);
  }
}

bool rf_document_add(rf_document *d, const uint8_t *bytes, size_t size_bytes,
                     rf_download_error *error) {
  bool added = size_bytes == 0 || add(d, bytes, size_bytes, error);
  d->chunks++;
  return added;
}

bool rf_document_end(rf_document *d, rf_download_error *error) {
  if (d->format == RF_FORMAT_JSON_ARRAY) {
    return d->begun ? d->write("]", 1, error) : d->write("[]", 2, error);
  }
  if (d->format != RF_FORMAT_ARROW_STREAM) return true;
  return (d->begun || write_arrow(d, arrow_no_columns, sizeof arrow_no_columns, error)) &&
         write_arrow(d, arrow_end, sizeof arrow_end, error) && d->write(&d->last_byte, 1, error);
}

void rf_document_free(rf_document *d) {
  free(d->schema.bytes);
}
