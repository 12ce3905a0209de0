// A stream is a row of messages: a marker, a size, a FlatBuffers table of that size, and a body.
#include "serve/arrow.h"

// Field numbers and a union's tag, from Arrow's Message.fbs.
enum { MESSAGE_HEADER_TYPE = 1, MESSAGE_HEADER = 2, MESSAGE_BODY_LENGTH = 3 };
enum { RECORD_BATCH = 3, RECORD_BATCH_LENGTH = 0 };
#define MESSAGE_MARKER 0xffffffffU

typedef struct {
  const uint8_t *bytes;
  uint64_t size_bytes;
  bool damaged;  // a read fell outside
} stream;

static uint64_t number_at(stream *s, uint64_t at, unsigned width) {
  s->damaged |= at > s->size_bytes || width > s->size_bytes - at;
  uint64_t number = 0;
  for (unsigned i = 0; i < width && !s->damaged; i++) number |= (uint64_t)s->bytes[at + i] << 8 * i;
  return number;
}

// Where a table keeps a field, or 0 if it is left at its default.
static uint64_t place_of(stream *s, uint64_t table, unsigned field) {
  uint64_t places = table - (uint64_t)(int32_t)number_at(s, table, 4);
  uint64_t entry = 4 + 2 * (uint64_t)field;
  uint64_t offset = entry < number_at(s, places, 2) ? number_at(s, places + entry, 2) : 0;
  return offset != 0 ? table + offset : 0;
}

static uint64_t field_of(stream *s, uint64_t table, unsigned field, unsigned width) {
  uint64_t at = place_of(s, table, field);
  return at != 0 ? number_at(s, at, width) : 0;
}

static uint64_t follow(stream *s, uint64_t at) {
  return at + number_at(s, at, 4);
}

bool rf_looks_like_arrow(const uint8_t *bytes, size_t size_bytes) {
  return number_at(&(stream){bytes, size_bytes, false}, 0, 4) == MESSAGE_MARKER;
}

bool rf_count_arrow_rows(const uint8_t *bytes, size_t size_bytes, uint64_t *row_count) {
  stream s = {bytes, size_bytes, false};
  uint64_t at = 0;
  for (*row_count = 0; at < size_bytes && number_at(&s, at, 4) == MESSAGE_MARKER;) {
    uint64_t table_bytes = number_at(&s, at + 4, 4);
    at += 8;
    if (table_bytes == 0) continue;  // the end, though another stream may follow
    uint64_t message = follow(&s, at);
    if (field_of(&s, message, MESSAGE_HEADER_TYPE, 1) == RECORD_BATCH) {
      uint64_t batch = follow(&s, place_of(&s, message, MESSAGE_HEADER));
      *row_count += field_of(&s, batch, RECORD_BATCH_LENGTH, 8);
    }
    uint64_t body_bytes = field_of(&s, message, MESSAGE_BODY_LENGTH, 8);
    if (body_bytes > size_bytes) return false;
    at += table_bytes + body_bytes;
  }
  return at == size_bytes && !s.damaged;
}
