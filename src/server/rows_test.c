// Rows read back as they were planned, in every form, and no damaged chunk passes for a sound one.
#include "server/rows.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <lz4frame.h>
#include <string.h>

#include "base/arrow.h"
#include "base/random.h"

TestSuite(rows, .timeout = 120);

enum { MAX_BYTES = 1 << 16, UNREADABLE = -1 };
static const char *const metadata[] = {"key", "value", NULL};
static uint8_t decoded[MAX_BYTES];

// Each frame must hold one whole Arrow message.
static bool unpack_lz4(rf_body body, size_t *size_bytes) {
  LZ4F_dctx *context = NULL;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  size_t wanted = *size_bytes = 0;
  for (size_t at = 0; at < body.size_bytes && wanted == 0;) {
    size_t made = MAX_BYTES - *size_bytes, used = body.size_bytes - at;
    wanted = LZ4F_decompress(context, decoded + *size_bytes, &made, body.bytes + at, &used, NULL);
    rf_arrow_reader frame = {.bytes = decoded + *size_bytes, .size_bytes = made};
    cr_assert(wanted != 0 || (rf_arrow_next(&frame, &(rf_arrow_message){0}) && frame.at == made));
    *size_bytes += made;
    at += used;
  }
  LZ4F_freeDecompressionContext(context);
  return wanted == 0;
}

static bool unpack(rf_body body, rf_packing packing, size_t *size_bytes) {
  if (packing == RF_IN_LZ4) return unpack_lz4(body, size_bytes);
  body.owned = false;
  if (packing == RF_IN_GZIP) body = rf_body_gunzip(body.bytes, body.size_bytes, MAX_BYTES);
  if (body.bytes == NULL) return false;
  memcpy(decoded, body.bytes, *size_bytes = body.size_bytes);
  rf_body_free(body);
  return true;
}

static int64_t count_arrow(size_t size_bytes, uint64_t first) {
  rf_arrow_reader reader = {.bytes = decoded, .size_bytes = size_bytes};
  uint64_t id = first;
  for (rf_arrow_message each; rf_arrow_next(&reader, &each);) {
    for (uint64_t left = each.row_count; left > 0; left--) {
      cr_assert_eq(rf_arrow_number(&reader, reader.at - 8 * left, 8), id++);
    }
  }
  return reader.damaged ? UNREADABLE : (int64_t)(id - first);
}

static int64_t count_json(size_t size_bytes, uint64_t first) {
  static char text[MAX_BYTES + 3];
  snprintf(text, sizeof text, "[%.*s]", (int)size_bytes, decoded);
  json_auto_t *rows = json_loads(text, 0, NULL);
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const char *id = json_string_value(json_array_get(json_array_get(rows, i), 0));
    cr_assert_eq(strtoull(id, NULL, 10), first + i);
  }
  return rows != NULL ? (int64_t)json_array_size(rows) : UNREADABLE;
}

static int64_t read_back(rf_rows rows, rf_form form, rf_fault_kind fault) {
  rf_body body = rf_rows_body(rows, form, fault);
  size_t size_bytes = 0;
  bool is_unpacked = unpack(body, form.packing, &size_bytes);
  rf_body_free(body);
  if (!is_unpacked) return UNREADABLE;
  return (form.arrow_metadata != NULL ? count_arrow : count_json)(size_bytes, rows.first);
}

Test(rows, sound_ones_read_back_and_damage_always_shows) {
  static const rf_form forms[] = {{metadata, RF_UNPACKED},
                                  {metadata, RF_IN_LZ4},
                                  {metadata, RF_IN_GZIP},
                                  {NULL, RF_UNPACKED},
                                  {NULL, RF_IN_GZIP}};
  for (uint32_t seed = 0; seed < 500; seed++) {
    rf_random dice = {seed};
    rf_form form = forms[seed % 5];
    rf_rows rows = {rf_random_below(&dice, 1000000), 1 + rf_random_below(&dice, seed % 2 ? 4 : 900),
                    2 + rf_random_below(&dice, 3)};
    int64_t count = (int64_t)rows.count, cut = read_back(rows, form, RF_FAULT_CUT_AT_BATCH);
    cr_assert_eq(read_back(rows, form, RF_FAULT_NONE), count);
    cr_assert(cut != UNREADABLE && cut < count);
    cr_assert_lt(read_back(rows, form, RF_FAULT_CORRUPT), count);
    cr_assert_eq(read_back(rows, form, RF_FAULT_OVERSIZED), count + 1);
    rows.count = 0;
    cr_assert_eq(read_back(rows, form, RF_FAULT_NONE), 0);
  }
}
