// One object in S3, read by HEAD and by ranges. A client picks its own ranges, and may resume
// inside one, so a chunk's faults belong to its middle byte: its mark.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "server/protocols/range.h"
#include "server/state.h"

#define BUCKET_PATH "/bucket"
#define OBJECT_PATH BUCKET_PATH "/key"
// Shaped as for an upload in parts, so that nobody takes it for the object's MD5.
#define ETAG "726966666c6500000000000000000000-2"

// The first chunk whose mark is in the range and has a fault due, or else the first whose mark is.
static bool find_mark(rf_server *server, rf_range range, uint32_t *index)
    RF_REQUIRES(server->lock) {
  const rf_content *content = server->content;
  bool found = false;
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    size_t size_bytes = content->chunks[i].size_bytes;
    uint64_t mark = rf_content_bytes_before(content, i) + size_bytes / 2;
    if (size_bytes == 0 || mark < range.from || mark >= range.to) continue;
    rf_planned_chunk planned = rf_server_planned(server, i);
    bool is_due = server->chunks[i].storage.accepted < planned.storage.hits;
    if (is_due || !found) *index = i;
    found = true;
    if (is_due) break;
  }
  return found;
}

// A body that comes with no range has only its own length, unless a HEAD has told the true one.
static void decide_range(rf_call *call, rf_range range) {
  rf_server *server = call->server;
  rf_exchange *exchange = &call->exchange;
  exchange->from = range.from;
  exchange->to = range.to;
  uint32_t index = 0;
  rf_lock(&server->lock);
  bool is_marked = find_mark(server, range, &index);
  call->hides_damage = range.status == 200 && !server->has_told_size;
  rf_unlock(&server->lock);
  int length = snprintf(exchange->name, sizeof exchange->name, "bytes %" PRIu64 " up to %" PRIu64,
                        range.from, range.to);
  if (!is_marked) {
    rf_call_decide_unplanned(call, RF_ENDPOINT_CHUNK);
    return;
  }
  snprintf(exchange->name + length, sizeof exchange->name - (size_t)length, " (chunk %u)", index);
  rf_call_decide(call, RF_ENDPOINT_CHUNK, index);
  if (index == 0 && server->plan.slow_first_chunk) rf_call_pause(call, server->options.trickle_ms);
}

static rf_body read_range(const rf_content *content, rf_range range, rf_fault_kind fault) {
  rf_content_chunk stretch = {malloc(range.to - range.from + 1), range.to - range.from, 0};
  if (stretch.bytes == NULL) return (rf_body){0};
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    uint64_t start = rf_content_bytes_before(content, i);
    uint64_t from = MAX(start, range.from);
    uint64_t to = MIN(start + content->chunks[i].size_bytes, range.to);
    if (from >= to) continue;
    memcpy(stretch.bytes + (from - range.from), content->chunks[i].bytes + (from - start),
           to - from);
  }
  rf_body body = rf_body_of(&stretch, 0, fault);
  if (body.owned) free(stretch.bytes);
  body.owned = true;
  return body;
}

static bool answer_object(rf_call *call, bool is_head) {
  const rf_content *content = call->server->content;
  uint64_t size_bytes = rf_content_bytes_before(content, content->chunk_count);
  rf_range range = rf_range_read(rf_call_header(call, "Range"), size_bytes);
  const char *expected = rf_call_header(call, "If-Match");
  if (expected[0] != '\0' && strcmp(expected, "*") != 0 && strstr(expected, ETAG) == NULL) {
    rf_call_refuse(call, 412, "If-Match names another ETag");
  }
  if (range.status == 416) rf_call_refuse(call, 416, "the range starts past the object's end");
  call->usual_status = range.status;
  call->exchange.gives_result = range.status != 416 || size_bytes == 0;
  if (is_head) {
    RF_SET_TEXT(call->exchange.name, "HEAD");
    rf_call_decide(call, RF_ENDPOINT_STATEMENT, 0);
    rf_lock(&call->server->lock);
    call->server->has_told_size |= !rf_exchange_was_failed(&call->exchange);
    rf_unlock(&call->server->lock);
  } else {
    decide_range(call, range);
  }
  char stretch[80];
  snprintf(stretch, sizeof stretch, "bytes */%" PRIu64, size_bytes);
  if (call->exchange.status == 416) rf_call_add_header(call, "Content-Range", stretch);
  if (!rf_call_is_granted(call)) return rf_call_send_storage_error(call);
  snprintf(stretch, sizeof stretch, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, range.from,
           range.to - 1, size_bytes);
  if (range.status == 206) rf_call_add_header(call, "Content-Range", stretch);
  rf_call_add_header(call, "ETag", "\"" ETAG "\"");
  rf_call_add_header(call, "Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
  rf_call_add_header(call, "Accept-Ranges", "bytes");
  return rf_call_send(call, read_range(content, range, call->exchange.fault.kind),
                      "application/octet-stream");
}

// Some clients list the bucket before they read. One reply serves both versions of that call.
static bool answer_listing(rf_call *call) {
  const rf_content *content = call->server->content;
  const char *prefix = rf_call_argument(call, "prefix");
  bool has_key = strncmp("key", prefix, strlen(prefix)) == 0;
  rf_call_decide(call, RF_ENDPOINT_ASIDE, 0);
  rf_body_writer writer;
  if (!rf_body_begin(&writer)) return false;
  fprintf(writer.file,
          "<ListBucketResult><Name>bucket</Name><IsTruncated>false</IsTruncated>"
          "<KeyCount>%d</KeyCount>",
          has_key);
  if (has_key) {
    fprintf(writer.file,
            "<Contents><Key>key</Key><LastModified>2026-01-01T00:00:00.000Z</LastModified>"
            "<ETag>\"" ETAG "\"</ETag><Size>%" PRIu64 "</Size></Contents>",
            rf_content_bytes_before(content, content->chunk_count));
  }
  fputs("</ListBucketResult>", writer.file);
  return rf_call_send(call, rf_body_end(&writer), "application/xml");
}

bool rf_answer_s3(rf_call *call) {
  bool is_head = rf_call_is(call, "HEAD", OBJECT_PATH);
  if (is_head || rf_call_is(call, "GET", OBJECT_PATH)) return answer_object(call, is_head);
  if (rf_call_is(call, "HEAD", BUCKET_PATH) || rf_call_is(call, "GET", BUCKET_PATH)) {
    return answer_listing(call);
  }
  rf_call_decide_unknown(call, 404, "riffle serves only HEAD and GET of " OBJECT_PATH);
  return rf_call_send_storage_error(call);
}
