// Databricks' statement API: sessions, statements, the manifest, and pages of links.
#include "server/protocols/databricks.h"

#include <string.h>
#include <time.h>

#define SQL_PATH "/api/2.0/sql"
#define SESSIONS_PATH SQL_PATH "/sessions"

const char *const rf_spark_metadata[] = {"Spark:DataType:SqlName", "BIGINT",
                                         "Spark:DataType:JsonType", "\"long\"", NULL};

static json_t *describe_chunk(const rf_content *content, uint32_t index, uint64_t row_offset,
                              uint64_t size_bytes) {
  const rf_content_chunk *chunk = &content->chunks[index];
  return json_pack("{s:I,s:I,s:I,s:I}", "chunk_index", (json_int_t)index, "row_offset",
                   (json_int_t)row_offset, "row_count", (json_int_t)chunk->row_count, "byte_count",
                   (json_int_t)size_bytes);
}

static json_t *timestamp(int64_t wall_ms) {
  time_t seconds = (time_t)(wall_ms / 1000);
  struct tm parts;
  char text[32];
  strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
  return json_sprintf("%s.%03dZ", text, (int)(wall_ms % 1000));
}

static json_t *make_link(const rf_call *call, uint32_t index) {
  const rf_server *server = call->server;
  const rf_served_chunk *served = &server->chunks[index];
  bool is_decoded = server->options.sizes == RF_SIZES_DECODED;
  json_t *link =
      describe_chunk(server->content, index, rf_content_rows_before(server->content, index),
                     is_decoded ? served->decoded_bytes : served->wire_bytes);
  rf_issued_link issued = rf_call_issue_link(call, index);
  json_object_set_new(link, "external_link", json_string(issued.url));
  json_object_set_new(link, "expiration", timestamp(issued.expires_ms));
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
  if (call->server->content->chunk_count == 0) return json_object();
  json_t *links = json_array();
  for (uint32_t i = first; i < rf_server_page_end(call->server, first); i++) {
    json_array_append_new(links, make_link(call, i));
  }
  return json_pack("{s:o}", "external_links", links);
}

static json_t *make_schema(const rf_server *server) {
  if (!rf_protocol_has(server->options.protocol, RF_HAS_ROWS)) return NULL;
  return json_pack("{s:i,s:[{s:s,s:s,s:s,s:i}]}", "column_count", 1, "columns", "name", "id",
                   "type_text", "BIGINT", "type_name", "LONG", "position", 0);
}

static json_t *make_manifest(rf_server *server) {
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
  const char *compression = rf_server_form(server).packing == RF_IN_LZ4 ? "LZ4_FRAME" : NULL;
  return json_pack("{s:s,s:o*,s:I,s:I,s:I,s:b,s:s*,s:o*}", "format", content->format, "schema",
                   make_schema(server), "total_chunk_count", (json_int_t)content->chunk_count,
                   "total_row_count", (json_int_t)rows, "total_byte_count", (json_int_t)size_bytes,
                   "truncated", false, "result_compression", compression, "chunks", chunks);
}

static json_t *make_error(const rf_call *call) {
  int status = call->exchange.status;
  const char *code = status == 401                    ? "UNAUTHENTICATED"
                     : status == 404                  ? "NOT_FOUND"
                     : call->exchange.mistake != NULL ? "BAD_REQUEST"
                                                      : "TEMPORARILY_UNAVAILABLE";
  return json_pack("{s:s,s:s}", "error_code", code, "message", rf_call_excuse(call));
}

static json_t *make_statement(const rf_call *call, rf_statement_state state) {
  if (!rf_call_is_granted(call)) return make_error(call);
  if (state == RF_STATEMENT_RUNS) {
    bool is_new = call->exchange.route == RF_ENDPOINT_STATEMENT;
    return json_pack("{s:s,s:{s:s}}", "statement_id", RF_STATEMENT_ID, "status", "state",
                     is_new ? "PENDING" : "RUNNING");
  }
  if (state == RF_STATEMENT_FAILED) {
    return json_pack("{s:s,s:{s:s,s:{s:s,s:s}}}", "statement_id", RF_STATEMENT_ID, "status",
                     "state", "FAILED", "error", "error_code", "BAD_REQUEST", "message",
                     RF_FAILURE_MESSAGE);
  }
  return json_pack("{s:s,s:{s:s},s:o,s:o}", "statement_id", RF_STATEMENT_ID, "status", "state",
                   "SUCCEEDED", "manifest", make_manifest(call->server), "result",
                   make_page(call, 0));
}

// A page of links, or else a request that the API does not know.
static json_t *answer_page(rf_call *call) {
  uint32_t first = 0;
  if (strcmp(call->method, "GET") == 0 && rf_call_names_chunk(call, RF_PAGE_PATH, &first)) {
    rf_call_ask_for_links(call, first);
  } else {
    rf_call_decide_unknown(call, 404, "the API has no such request");
  }
  return rf_call_is_granted(call) ? make_page(call, first) : make_error(call);
}

bool rf_answer_statement(rf_call *call) {
  if (strcmp(call->method, "GET") != 0) {
    rf_call_decide_unknown(call, 405, "the method is not GET, as it is with no --protocol");
    return rf_call_reply_json(call, make_error(call));
  }
  rf_call_demand_token(call, "Bearer ", "");
  if (!rf_call_is(call, "GET", RF_STATEMENT_PATH))
    return rf_call_reply_json(call, answer_page(call));
  return rf_call_reply_json(call, make_statement(call, rf_call_execute(call)));
}

static bool says(const json_t *request, const char *key, const char *words) {
  const char *value = json_string_value(json_object_get(request, key));
  return value != NULL && strstr(value, words) != NULL;
}

static json_t *answer_execution(rf_call *call) {
  json_auto_t *request = rf_call_read_json(call);
  if (!says(request, "format", "ARROW_STREAM") || !says(request, "disposition", "EXTERNAL_LINKS")) {
    rf_call_refuse(call, 400, "riffle serves the format ARROW_STREAM through EXTERNAL_LINKS");
  }
  rf_statement_state state = rf_call_execute(call);
  bool packs = call->server->plan.lz4 && says(request, "result_compression", "LZ4_FRAME");
  const rf_form form = {rf_spark_metadata, packs ? RF_IN_LZ4 : RF_UNPACKED};
  if (rf_call_is_granted(call) && !rf_server_agree(call->server, form)) return NULL;
  return make_statement(call, state);
}

// Those whose answer is always the same.
static const struct {
  const char *method, *path;
  rf_endpoint route;
  uint32_t index;
  const char *reply;
} fixed_routes[] = {
    {"POST", SESSIONS_PATH, RF_ENDPOINT_SESSION, 0, "{\"session_id\":\"riffle\"}"},
    {"DELETE", SESSIONS_PATH "/riffle", RF_ENDPOINT_CLOSING, RF_CLOSES_SESSION, "{}"},
    {"DELETE", RF_STATEMENT_PATH, RF_ENDPOINT_CLOSING, RF_CLOSES_STATEMENT, "{}"},
    {"POST", RF_STATEMENT_PATH "/cancel", RF_ENDPOINT_CLOSING, RF_CLOSES_STATEMENT, "{}"},
};

bool rf_is_databricks_aside(const rf_call *call) {
  return rf_call_is(call, "POST", "/telemetry-*") ||
         rf_call_is(call, "GET", "/api/2.0/connector-service/feature-flags/*") ||
         rf_call_is(call, "GET", "/.well-known/*") ||
         rf_call_is(call, "GET", "/oidc/.well-known/*");
}

bool rf_answer_databricks_aside(rf_call *call) {
  if (strstr(call->path, "/.well-known/") != NULL) rf_call_refuse(call, 404, "riffle has no OAuth");
  rf_call_decide(call, RF_ENDPOINT_ASIDE, 0);
  if (!rf_call_is_granted(call)) return rf_call_reply_json(call, make_error(call));
  return rf_call_reply_json(call, json_pack("{s:[],s:[]}", "flags", "errors"));
}

static json_t *answer_api(rf_call *call) {
  if (rf_call_is(call, "POST", RF_STATEMENTS_PATH)) return answer_execution(call);
  if (rf_call_is(call, "GET", RF_STATEMENT_PATH)) return make_statement(call, rf_call_poll(call));
  for (size_t i = 0; i < RF_COUNT(fixed_routes); i++) {
    if (!rf_call_is(call, fixed_routes[i].method, fixed_routes[i].path)) continue;
    rf_call_decide(call, fixed_routes[i].route, fixed_routes[i].index);
    return rf_call_is_granted(call) ? json_loads(fixed_routes[i].reply, 0, NULL) : make_error(call);
  }
  return answer_page(call);
}

static const char *after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

// Newer drivers put a session under its warehouse, and a statement under its session.
static const char *flatten(const char *path, char *flat, size_t size) {
  const char *warehouse = after(path, SQL_PATH "/warehouses/");
  const char *rest = warehouse != NULL ? strchr(warehouse, '/') : NULL;
  if (rest == NULL || after(rest, "/sessions") == NULL) return path;
  const char *in_session = after(rest, "/sessions/riffle/");
  snprintf(flat, size, SQL_PATH "/%s", in_session != NULL ? in_session : rest + 1);
  return flat;
}

bool rf_answer_databricks(rf_call *call) {
  if (rf_is_databricks_aside(call)) return rf_answer_databricks_aside(call);
  char flat[RF_LINK_SIZE];
  const char *path = call->path;
  call->path = flatten(path, flat, sizeof flat);
  rf_call_demand_token(call, "Bearer ", "");
  json_t *reply = answer_api(call);
  call->path = path;
  return rf_call_reply_json(call, reply);
}
