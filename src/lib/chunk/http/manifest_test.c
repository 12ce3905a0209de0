#include "lib/chunk/http/manifest.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

TestSuite(manifest, .timeout = 60);

enum { MAX_CHUNKS = 20 };
static const int64_t NOW_MS = 1731079000000;

static struct {
  uint32_t chunk_count, link_count;
  uint64_t sizes_bytes[MAX_CHUNKS];
  rf_link links[MAX_CHUNKS];
  char secrets[MAX_CHUNKS][200];
  rf_download_error error;
} got;

static bool on_manifest(void *receiver, const uint64_t *sizes_bytes, uint32_t chunk_count) {
  (void)receiver;
  got.chunk_count = chunk_count;
  memcpy(got.sizes_bytes, sizes_bytes, chunk_count * sizeof *sizes_bytes);
  return true;
}

static bool on_link(void *receiver, const rf_link *link) {
  (void)receiver;
  snprintf(got.secrets[got.link_count], sizeof got.secrets[0], "%s", link->secret);
  got.links[got.link_count++] = *link;
  return true;
}

static rf_cause read_reply(rf_request_kind kind, const char *json, size_t size_bytes) {
  memset(&got, 0, sizeof got);
  rf_request request = {.kind = kind, .manifest = on_manifest, .link = on_link};
  rf_manifest manifest = {0};
  rf_api_reader reader = {.request = &request,
                          .manifest = &manifest,
                          .token = "secret-token",
                          .now_ms = NOW_MS,
                          .error = &got.error};
  bool read = rf_api_read(&reader, json, size_bytes);
  free(manifest.chunks);
  cr_assert_eq(read, got.error.cause == RF_CAUSE_NONE);
  cr_assert_null(strstr(got.error.message, "secret"), "%s", got.error.message);
  return got.error.cause;
}

// Single quotes in `format` stand for double ones.
static rf_cause read_text(rf_request_kind kind, const char *format, const char *part) {
  static char json[2 * RF_MAX_LINK_BYTES];
  snprintf(json, sizeof json, format, part);
  for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
  return read_reply(kind, json, strlen(json));
}

static rf_cause read_manifest(const char *fields) {
  return read_text(RF_REQUEST_MANIFEST, "{'status':{'state':'SUCCEEDED'},'manifest':{%s}}", fields);
}

static rf_cause read_link(const char *fields) {
  return read_text(RF_REQUEST_LINKS, "{'external_links':[{'chunk_index':0,'byte_count':5,%s}]}",
                   fields);
}

static void format_time(char text[40], int64_t ms, int east_minutes) {
  time_t seconds = (time_t)(ms / 1000 + (int64_t)east_minutes * 60);
  size_t at = strftime(text, 20, "%Y-%m-%dT%H:%M:%S", gmtime(&seconds));
  snprintf(text + at, 40 - at, east_minutes ? ".%03d%c%02d:%02d" : ".%03dZ", (int)(ms % 1000),
           east_minutes < 0 ? '-' : '+', abs(east_minutes) / 60, abs(east_minutes) % 60);
}

static char *write_statement(uint32_t count, const uint32_t *sizes, const uint32_t *lives_ms,
                             bool lz4, size_t flags) {
  json_t *chunks = json_array(), *links = json_array();
  for (uint32_t i = 0; i < count; i++) {
    char expiration[40];
    format_time(expiration, NOW_MS + lives_ms[i], 0);
    json_array_append_new(chunks, json_pack("{sisi}", "chunk_index", i, "byte_count", sizes[i]));
    json_array_append_new(links, json_pack("{sisisssss{ss}}", "chunk_index", i, "byte_count",
                                           sizes[i], "external_link", "https://s/secret",
                                           "expiration", expiration, "http_headers", "k", "v"));
  }
  json_t *root = json_pack("{s{ss}s{sisoss*}s{so}}", "status", "state", "SUCCEEDED", "manifest",
                           "total_chunk_count", count, "chunks", chunks, "result_compression",
                           lz4 ? "LZ4_FRAME" : NULL, "result", "external_links", links);
  char *json = json_dumps(root, flags);
  json_decref(root);
  return json;
}

Test(manifest, any_statement_reads_back_and_none_of_its_prefixes_does) {
  for (unsigned seed = 0, state = 1; seed < 300; seed++) {
    uint32_t count = seed % MAX_CHUNKS, sizes[MAX_CHUNKS], lives_ms[MAX_CHUNKS];
    for (uint32_t i = 0; i < count; i++) {
      sizes[i] = (uint32_t)rand_r(&state) % RF_MAX_CHUNK_BYTES >> rand_r(&state) % 31;
      lives_ms[i] = (uint32_t)rand_r(&state) % 900000;
    }
    char *json = write_statement(count, sizes, lives_ms, seed % 3, seed % 7 ? 0 : JSON_INDENT(2));
    cr_assert_eq(read_reply(RF_REQUEST_MANIFEST, json, strlen(json)), RF_CAUSE_NONE);
    cr_assert(got.chunk_count == count && got.link_count == count);
    for (uint32_t i = 0; i < count; i++) {
      char secret[200];
      snprintf(secret, sizeof secret, "%s %u %u\nhttps://s/secret\nk: v\n",
               seed % 3 ? "lz4" : "raw", sizes[i], sizes[i]);
      cr_assert(got.sizes_bytes[i] == sizes[i] && got.links[i].size_bytes == sizes[i] &&
                got.links[i].chunk == i && got.links[i].lifetime_ms == lives_ms[i] &&
                strcmp(got.secrets[i], secret) == 0);
    }
    size_t cut = (size_t)rand_r(&state) % strlen(json);
    cr_assert_eq(read_reply(RF_REQUEST_MANIFEST, json, cut), RF_CAUSE_CORRUPT);
    free(json);
  }
}

Test(manifest, any_timestamp_reads_back_in_any_zone) {
  for (unsigned i = 0, state = 1; i < 2000; i++) {
    int64_t ms = (int64_t)rand_r(&state) * 2000 + 86400000 + i, read_ms = 0;
    char text[40];
    format_time(text, ms, i % 2 ? 0 : rand_r(&state) % 1680 - 840);
    cr_assert(rf_parse_timestamp(text, &read_ms) && read_ms == ms, "%s", text);
    size_t at = (size_t)rand_r(&state) % strlen(text);
    bool leaves_whole_hours = i % 4 == 0 && at == strlen(text) - strlen(":00");
    text[at] = i % 4 < 2 ? '\0' : 'x';
    cr_assert_eq(rf_parse_timestamp(text, &read_ms), leaves_whole_hours, "%s", text);
  }
}

Test(manifest, a_result_with_no_chunks_needs_no_lists) {
  cr_assert_eq(read_manifest("'total_chunk_count':0"), RF_CAUSE_NONE);
}

Test(manifest, a_manifest_at_odds_with_itself_is_corrupt) {
  const char *const flawed[] = {
      "",
      "'total_chunk_count':1",
      "'total_chunk_count':-1",
      "'total_chunk_count':0,'total_chunk_count':0",
      "'total_chunk_count':0,'total_byte_count':1",
      "'total_chunk_count':0,'total_row_count':1",
      "'total_chunk_count':0,'truncated':'true'",
      "'total_chunk_count':1,'chunks':[{'chunk_index':1,'byte_count':1}]",
      "'total_chunk_count':1,'chunks':[{'chunk_index':0,'byte_count':'1'}]"};
  for (size_t i = 0; i < sizeof flawed / sizeof *flawed; i++) {
    cr_expect_eq(read_manifest(flawed[i]), RF_CAUSE_CORRUPT, "%s", flawed[i]);
  }
}

Test(manifest, what_no_retry_can_mend_is_rejected_by_name) {
  cr_assert_eq(read_manifest("'total_chunk_count':250001"), RF_CAUSE_REJECTED);
  cr_assert_str_eq(got.error.message, "total_chunk_count is past the limit of 250000");
  cr_assert_eq(
      read_manifest("'total_chunk_count':1,'chunks':[{'chunk_index':0,'byte_count':1073741825}]"),
      RF_CAUSE_REJECTED);
  cr_assert_eq(read_manifest("'result_compression':'ZSTD'"), RF_CAUSE_REJECTED);
  cr_assert_str_eq(got.error.message, "the compression is ZSTD, not LZ4_FRAME");
  cr_assert_eq(read_text(RF_REQUEST_MANIFEST, "{'status':{'state':'%s'}}", "FAILED"),
               RF_CAUSE_REJECTED);
  cr_assert_str_eq(got.error.message, "the statement's state is FAILED, not SUCCEEDED");
}

static const char *failure_of(const char *message) {
  const char *format = "{'status':{'state':'FAILED','error':{'error_code':'BAD','message':'%s'}}}";
  cr_assert_eq(read_text(RF_REQUEST_MANIFEST, format, message), RF_CAUSE_REJECTED);
  return got.error.message;
}

Test(manifest, a_failed_statement_keeps_its_code_and_message_on_one_line_with_no_secret) {
  cr_assert_str_eq(failure_of("\\nNo table\\u001b t.\\n"),
                   "the statement FAILED: BAD: No table t.");
  cr_assert_str_eq(failure_of("s3://b/k?secret or (secret-token)"),
                   "the statement FAILED: BAD: [hidden] or [hidden]");
  char words[600] = "";
  for (size_t i = 0; i + 1 < sizeof words; i++) words[i] = i % 7 ? 'w' : ' ';
  cr_assert_str_eq(strrchr(failure_of(words), 'w'), "w ...");
}

Test(manifest, a_link_past_the_limit_is_rejected) {
  static char fields[RF_MAX_LINK_BYTES + 30];
  snprintf(fields, sizeof fields, "'external_link':'%0*d'", RF_MAX_LINK_BYTES, 0);
  cr_assert_eq(read_link(fields), RF_CAUSE_REJECTED);
}

Test(manifest, a_link_cannot_add_a_line_to_a_request) {
  cr_assert_eq(read_link("'external_link':'http://secret\\r\\nX: y'"), RF_CAUSE_CORRUPT);
  cr_assert_eq(read_link("'external_link':'u','http_headers':{'k':'secret\\nX: y'}"),
               RF_CAUSE_CORRUPT);
}

Test(manifest, an_authorization_header_is_left_out_of_a_link) {
  cr_assert_eq(read_link("'external_link':'u','http_headers':{'authorization':'t','empty':''}"),
               RF_CAUSE_NONE);
  cr_assert_str_eq(got.secrets[0], "raw 5 5\nu\nempty;\n");
}

Test(manifest, an_expired_link_has_no_life_and_one_with_no_date_has_the_longest) {
  read_link("'external_link':'u','expiration':'2020-01-01T00:00:00Z'");
  cr_assert(got.link_count == 1 && got.links[0].lifetime_ms == 0);
  read_link("'external_link':'u','expiration':'soon'");
  cr_assert_eq(got.links[0].lifetime_ms, 900000);
}
