#include "chunk/http/manifest.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "chunk/error.h"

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
  uint64_t index;
  secret s;
  rf_link link = {.secret = s.text};
  const char *url = json_string_value(member(object, "external_link"));
  if (!read_count(r, object, "chunk_index", RF_MAX_CHUNK_COUNT, &index) ||
      !read_count(r, object, "byte_count", RF_MAX_CHUNK_BYTES, &link.size_bytes)) {
    return false;
  }
  if (!is_one_line(url) || !*url) return malformed(r, "external_link");
  s.length = 0;
  append(&s, "%s %u\n%s\n", r->lz4 ? "lz4" : "raw", (unsigned)link.size_bytes, url);
  if (!append_headers(r, member(object, "http_headers"), &s)) return false;
  if (s.length >= sizeof s.text) return past_limit(r, "a link's length", RF_MAX_LINK_BYTES);
  link.chunk = (uint32_t)index;
  link.lifetime_ms = lifetime_ms(r, json_string_value(member(object, "expiration")));
  return accepted(r, r->request->link(r->request->receiver, &link));
}

static bool read_links(rf_api_reader *r, const json_t *page) {
  const json_t *links = member(page, "external_links");
  if (member(page, "data_array")) {
    rf_download_error_set(r->error, RF_CAUSE_REJECTED, "the result is inline, not behind links");
    return false;
  }
  if (links && !json_is_array(links)) return malformed(r, "external_links");
  for (size_t i = 0; i < json_array_size(links); i++) {
    if (!read_link(r, json_array_get(links, i))) return false;
  }
  return true;
}

static bool read_sizes(rf_api_reader *r, const json_t *manifest, uint64_t *sizes_bytes) {
  const json_t *chunks = member(manifest, "chunks");
  uint64_t sum_bytes = 0;
  for (size_t i = 0; i < json_array_size(chunks); i++) {
    const json_t *chunk = json_array_get(chunks, i);
    uint64_t index;
    if (!read_count(r, chunk, "chunk_index", RF_MAX_CHUNK_COUNT, &index) ||
        !read_count(r, chunk, "byte_count", RF_MAX_CHUNK_BYTES, &sizes_bytes[i])) {
      return false;
    }
    if (index != i) return malformed(r, "order of chunks");
    sum_bytes += sizes_bytes[i];
  }
  const json_t *total = member(manifest, "total_byte_count");
  return !total || (json_is_integer(total) && (uint64_t)json_integer_value(total) == sum_bytes) ||
         malformed(r, "total_byte_count");
}

static bool read_manifest(rf_api_reader *r, const json_t *manifest) {
  uint64_t count;
  if (!read_count(r, manifest, "total_chunk_count", RF_MAX_CHUNK_COUNT, &count)) return false;
  if (json_array_size(member(manifest, "chunks")) != count) return malformed(r, "list of chunks");
  uint64_t *sizes_bytes = calloc(count + 1, sizeof *sizes_bytes);
  if (!sizes_bytes) {
    rf_download_error_set(r->error, RF_CAUSE_RESOURCES, "no memory for the list of chunks");
    return false;
  }
  bool read = read_sizes(r, manifest, sizes_bytes) &&
              accepted(r, r->request->manifest(r->request->receiver, sizes_bytes, (uint32_t)count));
  free(sizes_bytes);
  return read;
}

// Only a constant in capitals is repeated in a message: other text might hold a secret.
static const char *printable(const char *word) {
  size_t length = word ? strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") : 0;
  return length > 0 && length < 40 && word[length] == '\0' ? word : "unknown";
}

static bool read_statement(rf_api_reader *r, const json_t *statement) {
  const json_t *manifest = member(statement, "manifest");
  const char *state = json_string_value(member(member(statement, "status"), "state"));
  const json_t *compression = member(manifest, "result_compression");
  const char *codec = compression ? json_string_value(compression) : "NONE";
  if (!state) return malformed(r, "status");
  if (!codec) return malformed(r, "result_compression");
  r->lz4 = strcmp(codec, "LZ4_FRAME") == 0;
  if (strcmp(state, "SUCCEEDED") != 0) {
    rf_download_error_set(r->error, RF_CAUSE_REJECTED, "the statement's state is %s, not SUCCEEDED",
                          printable(state));
    return false;
  }
  if (!r->lz4 && strcmp(codec, "NONE") != 0) {
    rf_download_error_set(r->error, RF_CAUSE_REJECTED, "the compression is %s, not LZ4_FRAME",
                          printable(codec));
    return false;
  }
  return read_manifest(r, manifest) && read_links(r, member(statement, "result"));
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
  bool read =
      r->request->kind == RF_REQUEST_MANIFEST ? read_statement(r, root) : read_links(r, root);
  json_decref(root);
  return read;
}
