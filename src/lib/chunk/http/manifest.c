#include "lib/chunk/http/manifest.h"

#include <jansson.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/chunk/error.h"
#include "lib/chunk/http/status.h"

enum { LONGEST_LINK_LIFE_MS = 15 * 60 * 1000 };

typedef struct secret {
  char text[RF_MAX_LINK_BYTES];
  size_t length;  // at or past the size of `text` once it has overflowed
} secret;

static bool malformed(rf_api_reader *r, const char *field) {
  rf_download_error_set(r->error, RF_CAUSE_CORRUPT, "the API's reply has no valid %s", field);
  return false;
}

static bool past_limit(rf_api_reader *r, const char *what, int limit) {
  rf_download_error_set(r->error, RF_CAUSE_REJECTED, "%s is past the limit of %d", what, limit);
  return false;
}

static bool reject(rf_api_reader *r, const char *why) {
  rf_download_error_set(r->error, RF_CAUSE_REJECTED, "%s", why);
  return false;
}

static bool accepted(rf_api_reader *r, bool by_receiver) {
  if (!by_receiver) rf_download_error_set(r->error, RF_CAUSE_INTERRUPTED, "the receiver stopped");
  return by_receiver;
}

static json_t *member(const json_t *object, const char *key) {
  json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

static bool read_count(rf_api_reader *r, const json_t *object, const char *key, int limit,
                       uint64_t *count) {
  const json_t *value = member(object, key);
  if (!json_is_integer(value) || json_integer_value(value) < 0) return malformed(r, key);
  if (json_integer_value(value) > limit) return past_limit(r, key, limit);
  *count = (uint64_t)json_integer_value(value);
  return true;
}

// A line break in a link or a header would let the API write requests of its own.
static bool is_one_line(const char *text) {
  if (!text) return false;
  for (; *text; text++) {
    if (((unsigned char)*text < ' ' && *text != '\t') || *text == 0x7f) return false;
  }
  return true;
}

__attribute__((format(printf, 2, 3))) static void append(secret *s, const char *format, ...) {
  if (s->length >= sizeof s->text) return;
  va_list arguments;
  va_start(arguments, format);
  s->length +=
      (size_t)vsnprintf(s->text + s->length, sizeof s->text - s->length, format, arguments);
  va_end(arguments);
}

static bool append_headers(rf_api_reader *r, json_t *headers, secret *s) {
  if (headers && !json_is_object(headers)) return malformed(r, "http_headers");
  for (void *at = json_object_iter(headers); at; at = json_object_iter_next(headers, at)) {
    const char *name = json_object_iter_key(at);
    const char *value = json_string_value(json_object_iter_value(at));
    if (!*name || !is_one_line(name) || strpbrk(name, ":; \t") || !is_one_line(value)) {
      return malformed(r, "http_headers");
    }
    if (strcasecmp(name, "Authorization") == 0) continue;
    append(s, "%s%s%s\n", name, *value ? ": " : ";", value);
  }
  return true;
}

// A link with no readable expiry is used until storage turns it down.
static uint32_t lifetime_ms(const rf_api_reader *r, const char *expiration) {
  int64_t ms;
  if (!expiration || !rf_parse_timestamp(expiration, &ms)) return LONGEST_LINK_LIFE_MS;
  if (ms <= r->now_ms) return 0;
  return ms - r->now_ms < LONGEST_LINK_LIFE_MS ? (uint32_t)(ms - r->now_ms) : LONGEST_LINK_LIFE_MS;
}

static bool read_link(rf_api_reader *r, const json_t *object) {
  const rf_manifest *m = r->manifest;
  uint64_t index, own_bytes;
  secret s;
  rf_link link = {.secret = s.text};
  const char *url = json_string_value(member(object, "external_link"));
  if (!read_count(r, object, "chunk_index", RF_MAX_CHUNK_COUNT, &index) ||
      !read_count(r, object, "byte_count", RF_MAX_CHUNK_BYTES, &own_bytes)) {
    return false;
  }
  if (!is_one_line(url) || !*url) return malformed(r, "external_link");
  // With LZ4 a link may count the bytes on the wire, where the manifest counts them decoded.
  link.size_bytes = m->lz4 && index < m->chunk_count ? m->chunks[index].size_bytes : own_bytes;
  s.length = 0;
  append(&s, "%s %u %u\n%s\n", m->lz4 ? "lz4" : "raw", (unsigned)link.size_bytes,
         (unsigned)own_bytes, url);
  if (!append_headers(r, member(object, "http_headers"), &s)) return false;
  if (s.length >= sizeof s.text) return past_limit(r, "a link's length", RF_MAX_LINK_BYTES);
  link.chunk = (uint32_t)index;
  link.lifetime_ms = lifetime_ms(r, json_string_value(member(object, "expiration")));
  return accepted(r, r->request->link(r->request->receiver, &link));
}

static bool read_links(rf_api_reader *r, const json_t *page) {
  const json_t *links = member(page, "external_links");
  if (links && !json_is_array(links)) return malformed(r, "external_links");
  for (size_t i = 0; i < json_array_size(links); i++) {
    if (!read_link(r, json_array_get(links, i))) return false;
  }
  return true;
}

// A total may be left out.
static bool check_total(rf_api_reader *r, const json_t *manifest, const char *key, uint64_t sum) {
  const json_t *total = member(manifest, key);
  return !total || (json_is_integer(total) && (uint64_t)json_integer_value(total) == sum) ||
         malformed(r, key);
}

static bool read_chunks(rf_api_reader *r, const json_t *manifest, rf_manifest *m) {
  uint64_t sum_bytes = 0, sum_rows = 0;
  bool has_rows = true;
  for (uint32_t i = 0; i < m->chunk_count; i++) {
    const json_t *chunk = json_array_get(member(manifest, "chunks"), i);
    const json_t *rows = member(chunk, "row_count");
    uint64_t index;
    if (!read_count(r, chunk, "chunk_index", RF_MAX_CHUNK_COUNT, &index) ||
        !read_count(r, chunk, "byte_count", RF_MAX_CHUNK_BYTES, &m->chunks[i].size_bytes) ||
        (rows && !read_count(r, chunk, "row_count", INT_MAX, &m->chunks[i].row_count))) {
      return false;
    }
    if (index != i) return malformed(r, "order of chunks");
    sum_bytes += m->chunks[i].size_bytes;
    sum_rows += m->chunks[i].row_count;
    has_rows &= rows != NULL;
  }
  return check_total(r, manifest, "total_byte_count", sum_bytes) &&
         (!has_rows || check_total(r, manifest, "total_row_count", sum_rows));
}

static bool out_of_memory(rf_api_reader *r) {
  rf_download_error_set(r->error, RF_CAUSE_RESOURCES, "no memory for the list of chunks");
  return false;
}

static bool announce_sizes(rf_api_reader *r, const rf_manifest *m) {
  uint64_t *sizes_bytes = calloc(m->chunk_count + 1, sizeof *sizes_bytes);
  if (!sizes_bytes) return out_of_memory(r);
  for (uint32_t i = 0; i < m->chunk_count; i++) sizes_bytes[i] = m->chunks[i].size_bytes;
  bool taken = r->request->manifest(r->request->receiver, sizes_bytes, m->chunk_count);
  free(sizes_bytes);
  return accepted(r, taken);
}

static rf_http_format format_named(const char *name) {
  if (!name) return RF_FORMAT_UNKNOWN;
  if (strcmp(name, "ARROW_STREAM") == 0) return RF_FORMAT_ARROW_STREAM;
  if (strcmp(name, "JSON_ARRAY") == 0) return RF_FORMAT_JSON_ARRAY;
  return strcmp(name, "CSV") == 0 ? RF_FORMAT_CSV : RF_FORMAT_UNKNOWN;
}

static bool read_compression(rf_api_reader *r, const json_t *manifest, bool *lz4) {
  const json_t *compression = member(manifest, "result_compression");
  const char *codec = compression ? json_string_value(compression) : "NONE";
  if (!codec) return malformed(r, "result_compression");
  *lz4 = strcmp(codec, "LZ4_FRAME") == 0;
  if (*lz4 || strcmp(codec, "NONE") == 0) return true;
  rf_download_error_set(r->error, RF_CAUSE_REJECTED, "the compression is %s, not LZ4_FRAME",
                        rf_printable_constant(codec));
  return false;
}

static bool read_truncation(rf_api_reader *r, const json_t *manifest, bool *truncated) {
  const json_t *flag = member(manifest, "truncated");
  *truncated = json_is_true(flag);
  return !flag || json_is_boolean(flag) || malformed(r, "truncated");
}

static bool read_manifest(rf_api_reader *r, const json_t *manifest) {
  rf_manifest m = {.result.format = format_named(json_string_value(member(manifest, "format")))};
  uint64_t count;
  if (!read_compression(r, manifest, &m.lz4) ||
      !read_truncation(r, manifest, &m.result.truncated) ||
      !read_count(r, manifest, "total_chunk_count", RF_MAX_CHUNK_COUNT, &count)) {
    return false;
  }
  if (json_array_size(member(manifest, "chunks")) != count) return malformed(r, "list of chunks");
  m.chunk_count = (uint32_t)count;
  m.chunks = calloc(count + 1, sizeof *m.chunks);
  if (!m.chunks) return out_of_memory(r);
  if (!read_chunks(r, manifest, &m)) {
    free(m.chunks);
    return false;
  }
  free(r->manifest->chunks);
  *r->manifest = m;
  if (!m.result.truncated || r->accept_truncated) return announce_sizes(r, &m);
  return reject(r, "the result is truncated: the service cut it off at a limit on rows or bytes");
}

// Inline JSON is a `data_array` and inline Arrow an `attachment`. With no rows there may be
// neither, but only an inline result describes its chunk in place of its links.
static bool check_not_inline(rf_api_reader *r, const json_t *page) {
  bool is_inline = member(page, "data_array") || member(page, "attachment") ||
                   (member(page, "chunk_index") && !member(page, "external_links"));
  return !is_inline ||
         reject(r, "the result is inline: run the statement with the disposition EXTERNAL_LINKS");
}

static bool read_statement(rf_api_reader *r, const json_t *statement) {
  const json_t *page = member(statement, "result");
  return rf_check_status(member(statement, "status"), r->token, r->error) &&
         check_not_inline(r, page) && read_manifest(r, member(statement, "manifest")) &&
         read_links(r, page);
}

bool rf_api_read(rf_api_reader *r, const char *json, size_t size_bytes) {
  json_error_t problem;
  json_t *root = json_loadb(size_bytes ? json : "", size_bytes, JSON_REJECT_DUPLICATES, &problem);
  if (!root) {
    // Jansson's own message quotes the text, which may be part of a link.
    rf_download_error_set(r->error, RF_CAUSE_CORRUPT, "the API's reply is not JSON, at byte %d",
                          problem.position);
    return false;
  }
  bool read = r->request->kind == RF_REQUEST_MANIFEST
                  ? read_statement(r, root)
                  : check_not_inline(r, root) && read_links(r, root);
  json_decref(root);
  return read;
}
