// Chunks made at random are joined, counted, cut and damaged.
#include "lib/chunk/http/document.h"

#include <criterion/criterion.h>
#include <jansson.h>

#include "base/arrow.h"
#include "lib/chunk/http/rows.h"

TestSuite(document, .timeout = 60);

static unsigned state = 1;
static rf_buffer output;
static rf_download_error error;

static unsigned below(unsigned bound) {
  return (unsigned)((uint64_t)rand_r(&state) * bound / ((uint64_t)RAND_MAX + 1));
}

static bool keep(const void *bytes, size_t size_bytes, rf_download_error *problem) {
  return rf_buffer_append(&output, bytes, size_bytes, problem);
}

static bool add(rf_document *document, const void *bytes, size_t size_bytes) {
  return rf_document_add(document, bytes, size_bytes, &error);
}

static bool has_rows(rf_http_format format, const void *bytes, size_t size_bytes, uint64_t rows) {
  return rf_check_rows(format, bytes, size_bytes, rows, &error);
}

static json_t *make_json_rows(void) {
  json_t *rows = json_array();
  for (unsigned left = below(4); left > 0; left--) {
    char text[6] = "";
    for (unsigned i = below(sizeof text); i-- > 0;) text[i] = "[]{\"\\, a"[below(8)];
    json_array_append_new(rows, json_pack("[sn]", text));
  }
  return rows;
}

static void add_json_chunk(rf_document *document, json_t *all) {
  json_t *rows = make_json_rows();
  char *text = json_dumps(rows, JSON_INDENT(below(3)));
  size_t size_bytes = strlen(text), count = json_array_size(rows);
  cr_assert(has_rows(RF_FORMAT_JSON_ARRAY, text, size_bytes, count), "%s", text);
  cr_assert_not(has_rows(RF_FORMAT_JSON_ARRAY, text, size_bytes, count + 1), "%s", text);
  cr_assert_not(has_rows(RF_FORMAT_JSON_ARRAY, text, 1 + below((unsigned)size_bytes - 1), 0));
  cr_assert(add(document, text, size_bytes));
  cr_assert_null(json_loadb(output.bytes ? output.bytes : "", output.size_bytes, 0, NULL));
  json_array_extend(all, rows);
  json_decref(rows);
  free(text);
}

Test(document, json_chunks_join_into_their_rows_and_nothing_parses_before_the_end) {
  for (int round = 0; round < 300; round++, output.size_bytes = 0) {
    rf_document document = {.format = RF_FORMAT_JSON_ARRAY, .write = keep};
    json_t *all = json_array();
    for (unsigned left = below(5); left > 0; left--) add_json_chunk(&document, all);
    cr_assert(rf_document_end(&document, &error));
    json_t *read = json_loadb(output.bytes, output.size_bytes, 0, NULL);
    cr_assert(json_equal(read, all));
    json_decref(read);
    json_decref(all);
  }
}

// A Message table with a header of one field, which for a batch is its rows, and then a body.
static void append_message(rf_buffer *chunk, rf_arrow_kind kind, uint32_t rows) {
  uint32_t body_bytes = kind == RF_ARROW_BATCH ? 8 * below(5) : 0;
  const uint32_t words[26] = {UINT32_MAX, 64, 16,  12 | 24 << 16, 4 << 16, 8 | 16 << 16, 12,
                              kind,       24, 0,   body_bytes,    0,       6 | 16 << 16, 8,
                              8,          0,  rows};
  rf_buffer_append(chunk, words, 8 + 64 + body_bytes, &error);
}

static uint64_t make_arrow_chunk(rf_buffer *chunk) {
  uint64_t rows = 0;
  chunk->size_bytes = 0;
  append_message(chunk, RF_ARROW_SCHEMA, 0);
  for (uint32_t left = below(4), more; left > 0; left--, rows += more) {
    more = 1 + below(1000);
    append_message(chunk, RF_ARROW_BATCH, more);
  }
  rf_buffer_append(chunk, (const uint32_t[]){UINT32_MAX, 0}, 8, &error);
  return rows;
}

static void expect_one_stream(uint64_t row_count) {
  rf_arrow_reader reader = {.bytes = (uint8_t *)output.bytes, .size_bytes = output.size_bytes};
  rf_arrow_message message;
  cr_assert(rf_arrow_next(&reader, &message) && message.kind == RF_ARROW_SCHEMA);
  while (rf_arrow_next(&reader, &message) && message.kind == RF_ARROW_BATCH) {
    row_count -= message.row_count;
  }
  cr_assert(message.kind == RF_ARROW_END && reader.at == output.size_bytes && row_count == 0);
}

Test(document, arrow_chunks_join_into_one_stream_that_is_not_valid_before_the_end) {
  rf_buffer chunk = {0};
  for (int round = 0; round < 300; round++, output.size_bytes = 0) {
    rf_document document = {.format = RF_FORMAT_ARROW_STREAM, .write = keep};
    uint64_t total = 0;
    for (unsigned left = below(5); left > 0; left--) {
      total += make_arrow_chunk(&chunk);
      cr_assert(add(&document, chunk.bytes, chunk.size_bytes));
      cr_assert_not(has_rows(RF_FORMAT_ARROW_STREAM, output.bytes, output.size_bytes, 0));
    }
    cr_assert(rf_document_end(&document, &error));
    expect_one_stream(total);
    rf_document_free(&document);
  }
  free(chunk.bytes);
}

Test(document, no_cut_of_an_arrow_chunk_that_loses_a_row_passes_and_any_damage_is_safe) {
  rf_buffer chunk = {0};
  for (int round = 0; round < 200; round++) {
    uint64_t rows = make_arrow_chunk(&chunk);
    for (size_t cut = 0; rows > 0 && cut <= chunk.size_bytes; cut++) {
      bool is_whole = cut == chunk.size_bytes || cut == chunk.size_bytes - 8;
      cr_assert_eq(has_rows(RF_FORMAT_ARROW_STREAM, chunk.bytes, cut, rows), is_whole, "%zu", cut);
    }
    char *damaged = malloc(chunk.size_bytes + 1);  // with no spare room, so ASan sees an overrun
    for (size_t i = 0; i < chunk.size_bytes; i++) damaged[i] = chunk.bytes[i];
    for (int i = 0; i < 3; i++) damaged[below((unsigned)chunk.size_bytes)] = (char)below(256);
    rf_document document = {.format = RF_FORMAT_ARROW_STREAM, .write = keep};
    bool added = add(&document, damaged, chunk.size_bytes);
    cr_assert(!added || has_rows(RF_FORMAT_ARROW_STREAM, damaged, chunk.size_bytes, 0));
    rf_document_free(&document);
    free(damaged);
  }
  free(chunk.bytes);
}
