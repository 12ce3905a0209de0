// Just enough of Arrow's IPC stream format to find its messages and count their rows. A message is
// a marker, a size, a FlatBuffers table of that size, and a body. Any bytes are safe to read.
#ifndef RIFFLE_BASE_ARROW_H
#define RIFFLE_BASE_ARROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The tags of the header's union in Arrow's Message.fbs. The end marker has no table.
typedef enum { RF_ARROW_END = 0, RF_ARROW_SCHEMA = 1, RF_ARROW_BATCH = 3 } rf_arrow_kind;

typedef struct {
  rf_arrow_kind kind;
  const uint8_t *bytes;
  size_t size_bytes;
  uint64_t row_count;
} rf_arrow_message;

// Start it with the first two members.
typedef struct {
  const uint8_t *bytes;
  uint64_t size_bytes;
  uint64_t at;
  bool damaged;  // it is cut short, or no Arrow stream
} rf_arrow_reader;

static inline uint64_t rf_arrow_number(rf_arrow_reader *r, uint64_t at, unsigned width) {
  r->damaged |= at > r->size_bytes || width > r->size_bytes - at;
  uint64_t number = 0;
  for (unsigned i = 0; i < width && !r->damaged; i++) number |= (uint64_t)r->bytes[at + i] << 8 * i;
  return number;
}

// Where a table keeps a field, or 0 if it is left at its default.
static inline uint64_t rf_arrow_place(rf_arrow_reader *r, uint64_t table, unsigned field) {
  uint64_t places = table - (uint64_t)(int32_t)rf_arrow_number(r, table, 4);
  uint64_t entry = 4 + 2 * (uint64_t)field;
  if (entry >= rf_arrow_number(r, places, 2)) return 0;
  uint64_t offset = rf_arrow_number(r, places + entry, 2);
  return offset != 0 ? table + offset : 0;
}

static inline uint64_t rf_arrow_field(rf_arrow_reader *r, uint64_t table, unsigned field,
                                      unsigned width) {
  uint64_t at = rf_arrow_place(r, table, field);
  return at != 0 ? rf_arrow_number(r, at, width) : 0;
}

// Fills in the message's kind and rows from its table, and gives the size of its body.
static inline uint64_t rf_arrow_read_table(rf_arrow_reader *r, uint64_t at,
                                           rf_arrow_message *message) {
  enum { HEADER_TYPE = 1, HEADER = 2, BODY_LENGTH = 3, BATCH_LENGTH = 0 };
  uint64_t table = at + rf_arrow_number(r, at, 4);
  message->kind = (rf_arrow_kind)rf_arrow_field(r, table, HEADER_TYPE, 1);
  r->damaged |= message->kind == RF_ARROW_END;
  if (message->kind == RF_ARROW_BATCH) {
    uint64_t header = rf_arrow_place(r, table, HEADER);
    message->row_count = rf_arrow_field(r, header + rf_arrow_number(r, header, 4), BATCH_LENGTH, 8);
  }
  return rf_arrow_field(r, table, BODY_LENGTH, 8);
}

static inline bool rf_looks_like_arrow(const uint8_t *bytes, size_t size_bytes) {
  rf_arrow_reader reader = {.bytes = bytes, .size_bytes = size_bytes};
  return rf_arrow_number(&reader, 0, 4) == UINT32_MAX;
}

// False once the bytes are used up or `damaged`. Another stream may follow an end marker.
static inline bool rf_arrow_next(rf_arrow_reader *r, rf_arrow_message *message) {
  if (r->at == r->size_bytes) return false;
  *message = (rf_arrow_message){.bytes = r->bytes + r->at};
  uint64_t left_bytes = r->size_bytes - r->at;
  r->damaged |= !rf_looks_like_arrow(message->bytes, left_bytes);
  uint64_t table_bytes = rf_arrow_number(r, r->at + 4, 4);
  uint64_t body_bytes = table_bytes > 0 ? rf_arrow_read_table(r, r->at + 8, message) : 0;
  r->damaged |= body_bytes > left_bytes || 8 + table_bytes + body_bytes > left_bytes;
  if (r->damaged) return false;
  message->size_bytes = 8 + table_bytes + body_bytes;
  r->at += message->size_bytes;
  return true;
}

// False if the stream is cut inside a message, or damaged.
static inline bool rf_count_arrow_rows(const uint8_t *bytes, size_t size_bytes,
                                       uint64_t *row_count) {
  rf_arrow_reader reader = {.bytes = bytes, .size_bytes = size_bytes};
  *row_count = 0;
  for (rf_arrow_message each; rf_arrow_next(&reader, &each);) *row_count += each.row_count;
  return !reader.damaged;
}

#endif
