// The statement API: the manifest, and pages of links.
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "server/state.h"

enum { LONG_LINK_MS = 15 * 60 * 1000, EXPIRED_SINCE_MS = 60 * 1000 };

static json_t *describe_chunk(const rf_content *content, uint32_t index, uint64_t row_offset,
                              uint64_t size_bytes) {
  const rf_content_chunk *chunk = &content->chunks[index];
  return json_pack("{s:I,s:I,s:I,s:I}", "chunk_index", (json_int_t)index, "row_offset",
                   (json_int_t)row_offset, "row_count", (json_int_t)chunk->row_count, "byte_count",
                   (json_int_t)size_bytes);
}

// A link in a reply that will not arrive whole does not count as the first.
static int64_t link_life_ms(const rf_call *call, uint32_t index) {
  rf_server *server = call->server;
  rf_fault_kind fault = call->exchange.fault.kind;
  rf_lock(&server->lock);
  bool is_first = !server->chunks[index].link_given;
  if (fault == RF_FAULT_NONE || fault == RF_FAULT_TRICKLE) server->chunks[index].link_given = true;
  rf_unlock(&server->lock);
  rf_link_life life = is_first ? rf_server_planned(server, index).link_life : RF_LINK_LONG;
  if (life == RF_LINK_SHORT) return server->options.short_link_ms;
  return life == RF_LINK_EXPIRED ? -EXPIRED_SINCE_MS : LONG_LINK_MS;
}

static uint32_t number_link(rf_server *server, uint32_t index) {
  rf_lock(&server->lock);
  uint32_t number = ++server->chunks[index].links;
  rf_unlock(&server->lock);
  return number;
}

static json_t *timestamp(int64_t wall_ms) {
  time_t seconds = (time_t)(wall_ms / 1000);
  struct tm parts;
  char text[32];
  strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
  return json_sprintf("%s.%03dZ", text, (int)(wall_ms % 1000));
}

static json_t *make_link(const rf_call *call, uint32_t index, uint64_t row_offset) {
  const rf_server *server = call->server;
  int64_t expires_ms = rf_wall_clock_ms() + link_life_ms(call, index);
  json_t *link =
      describe_chunk(server->content, index, row_offset, server->chunks[index].link_bytes);
  json_object_set_new(
      link, "external_link",
      json_sprintf("%s%u?link=%u&expires=%" PRId64 "&signature=%s", server->storage.url, index,
                   number_link(call->server, index), expires_ms, server->signature));
  json_object_set_new(link, "expiration", timestamp(expires_ms));
  if (server->options.link_headers) {
    json_object_set_new(link, "http_headers",
                        json_pack("{s:s}", RF_LINK_HEADER, server->header_value));
  } else if (server->plan.store == RF_STORE_S3) {
    json_object_set_new(link, "http_headers", json_object());
  }
  if (index + 1 < server->content->chunk_count) {
    json_object_set_new(link, "next_chunk_index", json_integer(index + 1));
    json_object_set_new(link, "next_chunk_internal_link",
                        json_sprintf(RF_PAGE_PATH "%u", index + 1));
  }
  return link;
}

static json_t *make_page(const rf_call *call, uint32_t first) {
  const rf_content *content = call->server->content;
  if (content->chunk_count == 0) return json_object();
  json_t *links = json_array();
  uint64_t row_offset = 0;
  uint32_t end = first + call->server->plan.links_per_page;
  for (uint32_t i = 0; i < end && i < content->chunk_count; i++) {
    if (i >= first) json_array_append_new(links, make_link(call, i, row_offset));
    row_offset += content->chunks[i].row_count;
  }
  return json_pack("{s:o}", "external_links", links);
}

static json_t *make_manifest(const rf_server *server) {
  const rf_content *content = server->content;
  json_t *chunks = content->chunk_count > 0 ? json_array() : NULL;
  uint64_t rows = 0;
  uint64_t size_bytes = 0;
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    uint64_t declared_bytes = rf_server_declared_bytes(server, i);
    json_array_append_new(chunks, describe_chunk(content, i, rows, declared_bytes));
    rows += content->chunks[i].row_count;
    size_bytes += declared_bytes;
  }
  return json_pack("{s:s,s:I,s:I,s:I,s:b,s:s*,s:o*}", "format", content->format,
                   "total_chunk_count", (json_int_t)content->chunk_count, "total_row_count",
                   (json_int_t)rows, "total_byte_count", (json_int_t)size_bytes, "truncated", false,
                   "result_compression", server->plan.lz4 ? "LZ4_FRAME" : NULL, "chunks", chunks);
}

static const char *error_code(int status) {
  if (status == 401) return "UNAUTHENTICATED";
  if (status == 404) return "NOT_FOUND";
  return status == 405 ? "BAD_REQUEST" : "TEMPORARILY_UNAVAILABLE";
}

static json_t *make_reply(const rf_call *call) {
  const rf_exchange *exchange = &call->exchange;
  if (exchange->status != 200) {
    const char *message =
        exchange->mistake != NULL ? exchange->mistake : rf_fault_name(exchange->fault.kind);
    return json_pack("{s:s,s:s}", "error_code", error_code(exchange->status), "message", message);
  }
  if (exchange->route == RF_ENDPOINT_PAGE) return make_page(call, exchange->index);
  return json_pack("{s:s,s:{s:s},s:o,s:o}", "statement_id", RF_STATEMENT_ID, "status", "state",
                   "SUCCEEDED", "manifest", make_manifest(call->server), "result",
                   make_page(call, 0));
}

static void decide(rf_call *call, const char *path) {
  rf_server *server = call->server;
  const char *given =
      MHD_lookup_connection_value(call->connection, MHD_HEADER_KIND, "Authorization");
  if (given == NULL || strncasecmp(given, "Bearer ", 7) != 0 ||
      strcmp(given + 7, server->token) != 0) {
    rf_call_refuse(call, 401, "the bearer token is missing or wrong");
  }
  if (strcmp(path, RF_STATEMENT_PATH) == 0) {
    call->exchange.route = RF_ENDPOINT_STATEMENT;
    rf_call_decide(call, &server->statement, &server->plan.statement);
  } else if (rf_call_names_chunk(call, path, RF_PAGE_PATH)) {
    call->exchange.route = RF_ENDPOINT_PAGE;
    rf_planned_chunk planned = rf_server_planned(server, call->exchange.index);
    rf_call_decide(call, &server->chunks[call->exchange.index].page, &planned.page);
  } else {
    rf_call_refuse(call, 404, "the API has no such path");
    rf_call_decide(call, &server->unknown, NULL);
  }
}

enum MHD_Result rf_answer_api(rf_call *call, const char *path) {
  decide(call, path);
  json_t *reply = make_reply(call);
  char *text = json_dumps(reply, JSON_COMPACT);
  json_decref(reply);
  if (text == NULL) return MHD_NO;
  rf_body body = {.bytes = (uint8_t *)text, .size_bytes = strlen(text), .owned = true};
  if (call->exchange.fault.kind == RF_FAULT_CORRUPT) body.size_bytes /= 2;
  return rf_call_send(call, body, "application/json");
}
