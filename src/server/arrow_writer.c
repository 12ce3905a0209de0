// A message's header is a FlatBuffers table. It is written here from the root down: a table holds
// a slot for each child, and the child fills that in as it is added.
#include "server/arrow_writer.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

#include "base/arrow.h"
#include "base/util.h"

enum { SLOT_BYTES = 8, METADATA_V5 = 4, TYPE_INT = 2, ID_BYTES = 8 };

// In place of a field's value.
static const uint64_t absent = UINT64_MAX;
static const uint64_t child = 0;

typedef struct {
  uint8_t bytes[2048];  // zero until they are written
  size_t size_bytes;
} header;

static void store(header *h, size_t at, uint64_t value, size_t width) {
  assert(at + width <= sizeof h->bytes);
  for (size_t i = 0; i < width; i++) h->bytes[at + i] = (uint8_t)(value >> 8 * i);
}

static void add(header *h, uint64_t value, size_t width) {
  store(h, h->size_bytes, value, width);
  h->size_bytes += width;
}

// Pads up to `remainder` bytes past a multiple of 8.
static void align(header *h, size_t remainder) {
  while (h->size_bytes % 8 != remainder) add(h, 0, 1);
}

static void point_here(header *h, size_t slot) {
  store(h, slot, h->size_bytes - slot, 4);
}

static size_t slot_of(size_t table, size_t field) {
  return table + SLOT_BYTES * (field + 1);
}

// Every field gets 8 bytes: a reader takes as many of the low ones as its type has.
static size_t add_table(header *h, size_t slot, const uint64_t *fields, size_t count) {
  align(h, 0);
  size_t places = h->size_bytes;
  add(h, 4 + 2 * count, 2);
  add(h, slot_of(0, count), 2);
  for (size_t i = 0; i < count; i++) add(h, fields[i] == absent ? 0 : slot_of(0, i), 2);
  align(h, 0);
  size_t table = h->size_bytes;
  point_here(h, slot);
  add(h, table - places, SLOT_BYTES);
  for (size_t i = 0; i < count; i++) add(h, fields[i] == absent ? 0 : fields[i], SLOT_BYTES);
  return table;
}

#define ADD_TABLE(h, slot, ...) \
  add_table(h, slot, (const uint64_t[]){__VA_ARGS__}, RF_COUNT(((const uint64_t[]){__VA_ARGS__})))

// Leaves room for the items, and gives the place of the first.
static size_t add_vector(header *h, size_t slot, size_t count, size_t item_bytes) {
  align(h, 4);
  point_here(h, slot);
  add(h, count, 4);
  size_t first = h->size_bytes;
  for (size_t i = 0; i < count * item_bytes; i++) add(h, 0, 1);
  return first;
}

static void add_text(header *h, size_t slot, const char *text) {
  size_t length = strlen(text);
  memcpy(h->bytes + add_vector(h, slot, length, 1), text, length);
  add(h, 0, 1);
}

// Gives the slot for the table of that kind.
static size_t begin_message(header *h, rf_arrow_kind kind, uint64_t body_bytes) {
  add(h, child, 4);
  return slot_of(ADD_TABLE(h, 0, METADATA_V5, kind, child, body_bytes), 2);
}

static void write_header(FILE *to, header *h) {
  align(h, 0);
  const uint32_t prefix[] = {UINT32_MAX, htole32((uint32_t)h->size_bytes)};
  fwrite(prefix, sizeof prefix, 1, to);
  fwrite(h->bytes, 1, h->size_bytes, to);
}

static void add_metadata(header *h, size_t slot, const char *const *metadata) {
  size_t count = 0;
  while (metadata[2 * count] != NULL) count++;
  size_t items = add_vector(h, slot, count, 4);
  for (size_t i = 0; i < count; i++) {
    size_t pair = ADD_TABLE(h, items + 4 * i, child, child);
    add_text(h, slot_of(pair, 0), metadata[2 * i]);
    add_text(h, slot_of(pair, 1), metadata[2 * i + 1]);
  }
}

void rf_arrow_write_schema(FILE *to, const char *const *metadata) {
  enum { NAME, IS_NULLABLE, TYPE_TAG, TYPE, DICTIONARY, CHILDREN, METADATA };
  header h = {0};
  size_t schema = ADD_TABLE(&h, begin_message(&h, RF_ARROW_SCHEMA, 0), absent, child);
  size_t columns = add_vector(&h, slot_of(schema, 1), 1, 4);
  size_t column = ADD_TABLE(&h, columns, child, true, TYPE_INT, child, absent, child, child);
  add_text(&h, slot_of(column, NAME), "id");
  ADD_TABLE(&h, slot_of(column, TYPE), 64, true);  // its bits, and that it has a sign
  add_vector(&h, slot_of(column, CHILDREN), 0, 4);
  add_metadata(&h, slot_of(column, METADATA), metadata);
  write_header(to, &h);
}

// A node is a length and a count of nulls. A buffer is an offset and a size, and the first is the
// empty one that says no id is null.
void rf_arrow_write_batch(FILE *to, uint64_t first, uint64_t count) {
  enum { PAIR_BYTES = 16 };
  header h = {0};
  size_t slot = begin_message(&h, RF_ARROW_BATCH, count * ID_BYTES);
  size_t batch = ADD_TABLE(&h, slot, count, child, child);
  store(&h, add_vector(&h, slot_of(batch, 1), 1, PAIR_BYTES), count, 8);
  size_t buffers = add_vector(&h, slot_of(batch, 2), 2, PAIR_BYTES);
  store(&h, buffers + PAIR_BYTES + 8, count * ID_BYTES, 8);
  write_header(to, &h);
  for (uint64_t id = first; id < first + count; id++) {
    fwrite(&(uint64_t){htole64(id)}, ID_BYTES, 1, to);
  }
}

void rf_arrow_write_end(FILE *to) {
  write_header(to, &(header){0});
}
