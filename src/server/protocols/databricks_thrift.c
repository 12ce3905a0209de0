// Databricks' Thrift service, over HTTP. The numbers are the ids of fields in its TCLIService.
#include <string.h>

#include "server/arrow_writer.h"
#include "server/protocols/databricks.h"
#include "server/protocols/thrift.h"

enum { SPARK_PROTOCOL_V8 = 0xA508, BIGINT_TYPE = 4, RESULT_OF_LINKS = 3, FETCH_FIRST = 4 };

// Each `put_` function below writes the fields of a response, after its status.
typedef struct {
  rf_call *call;
  rf_thrift_call request;
  rf_statement_state state;
  bool asks_by_row;
  FILE *to;
} answer;

static void put_i32(const answer *a, uint16_t id, uint32_t number) {
  rf_thrift_put_number(a->to, id, RF_THRIFT_I32, number);
}

static void put_i64(const answer *a, uint16_t id, uint64_t number) {
  rf_thrift_put_number(a->to, id, RF_THRIFT_I64, number);
}

static void put_bool(const answer *a, uint16_t id, bool value) {
  rf_thrift_put_number(a->to, id, RF_THRIFT_BOOL, value);
}

static void put_response(const answer *a, uint16_t id, void (*put_fields)(const answer *)) {
  rf_thrift_begin_struct(a->to, id);
  rf_thrift_begin_struct(a->to, 1);
  put_i32(a, 1, 0);  // success
  rf_thrift_end(a->to);
  if (put_fields != NULL) put_fields(a);
  rf_thrift_end(a->to);
}

// Drivers show it as a UUID, so it has the version and variant of one.
static void put_identifier(const answer *a) {
  static const uint8_t uuid[16] = {'r', 'i', 'f', 'f', 'l', 'e', 0x40, 0, 0x80};
  rf_thrift_begin_struct(a->to, 1);
  rf_thrift_put_bytes(a->to, 1, uuid, sizeof uuid);
  rf_thrift_put_bytes(a->to, 2, uuid, sizeof uuid);
  rf_thrift_end(a->to);
}

static void put_session(const answer *a) {
  put_i32(a, 2, SPARK_PROTOCOL_V8);
  rf_thrift_begin_struct(a->to, 3);
  put_identifier(a);
  rf_thrift_end(a->to);
}

static void put_state(const answer *a) {
  static const uint32_t states[] = {
      [RF_STATEMENT_RUNS] = 1, [RF_STATEMENT_DONE] = 2, [RF_STATEMENT_FAILED] = 5};
  put_i32(a, 2, states[a->state]);
  if (a->state != RF_STATEMENT_FAILED) return;
  rf_thrift_put_text(a->to, 3, "42000");
  rf_thrift_put_text(a->to, 5, RF_FAILURE_MESSAGE);
  rf_thrift_put_text(a->to, 1281, RF_FAILURE_MESSAGE);
}

static void put_column(const answer *a) {
  rf_thrift_put_text(a->to, 1, "id");
  rf_thrift_begin_struct(a->to, 2);
  rf_thrift_begin_structs(a->to, 1, 1);
  rf_thrift_begin_struct(a->to, 1);
  put_i32(a, 1, BIGINT_TYPE);
  for (int depth = 3; depth > 0; depth--) rf_thrift_end(a->to);
  put_i32(a, 3, 1);  // its position
  rf_thrift_end(a->to);
}

static void put_metadata(const answer *a) {
  rf_thrift_begin_struct(a->to, 2);
  rf_thrift_begin_structs(a->to, 1, 1);
  put_column(a);
  rf_thrift_end(a->to);
  put_i32(a, 1281, RESULT_OF_LINKS);
  put_bool(a, 1282, rf_server_form(a->call->server).packing == RF_IN_LZ4);
  rf_body_writer writer;
  if (!rf_body_begin(&writer)) return;
  rf_arrow_write_schema(writer.file, rf_spark_metadata);
  rf_body schema = rf_body_end(&writer);
  if (schema.bytes != NULL) rf_thrift_put_bytes(a->to, 1283, schema.bytes, schema.size_bytes);
  rf_body_free(schema);
}

static void put_link(const answer *a, uint32_t index) {
  const rf_server *server = a->call->server;
  rf_issued_link link = rf_call_issue_link(a->call, index);
  rf_thrift_put_text(a->to, 1, link.url);
  put_i64(a, 2, (uint64_t)link.expires_ms);
  put_i64(a, 3, rf_content_rows_before(server->content, index));
  put_i64(a, 4, server->content->chunks[index].row_count);
  put_i64(a, 5, server->chunks[index].decoded_bytes);
  const char *header = server->options.link_headers ? RF_LINK_HEADER : NULL;
  rf_thrift_put_map(a->to, 6, header, server->header_value);
  rf_thrift_end(a->to);
}

static void move_cursor(rf_server *server, uint32_t index) {
  rf_lock(&server->lock);
  server->cursor = index;
  rf_unlock(&server->lock);
}

// A client that asks by row would get nowhere with a page that has none.
static uint32_t page_end(const answer *a, uint32_t first) {
  const rf_content *content = a->call->server->content;
  uint32_t end = rf_server_page_end(a->call->server, first);
  while (a->asks_by_row && end < content->chunk_count &&
         rf_content_rows_before(content, end) == rf_content_rows_before(content, first)) {
    end++;
  }
  return end;
}

// The cursor moves on even if the reply is then lost.
static void put_page(const answer *a) {
  rf_server *server = a->call->server;
  uint32_t first = a->call->exchange.index;
  uint32_t end = page_end(a, first);
  move_cursor(server, end);
  put_bool(a, 2, end < server->content->chunk_count);
  rf_thrift_begin_struct(a->to, 3);
  put_i64(a, 1, rf_content_rows_before(server->content, first));
  rf_thrift_begin_structs(a->to, 2, 0);
  rf_thrift_begin_structs(a->to, 1282, end - first);
  for (uint32_t i = first; i < end; i++) put_link(a, i);
  rf_thrift_end(a->to);
  put_response(a, 1281, put_metadata);
}

// A client that asks for direct results gets all that is ready with the handle.
static void put_operation(const answer *a) {
  rf_thrift_begin_struct(a->to, 2);
  put_identifier(a);
  put_i32(a, 2, 0);  // it executes a statement
  put_bool(a, 3, true);
  rf_thrift_end(a->to);
  move_cursor(a->call->server, 0);
  if (rf_thrift_find(&a->request, 1281) == NULL) return;
  rf_thrift_begin_struct(a->to, 1281);
  put_response(a, 1, put_state);
  if (a->state == RF_STATEMENT_DONE) {
    put_response(a, 2, put_metadata);
    put_response(a, 3, put_page);
  }
  rf_thrift_end(a->to);
}

static int64_t number_in(const answer *a, uint16_t id) {
  const rf_thrift_field *field = rf_thrift_find(&a->request, id);
  return field != NULL ? field->number : 0;
}

static bool execute(answer *a) {
  rf_server *server = a->call->server;
  bool packs = server->plan.lz4 && number_in(a, 1284) != 0;
  a->state = rf_call_execute(a->call);
  return !rf_call_is_granted(a->call) ||
         rf_server_agree(server, (rf_form){rf_spark_metadata, packs ? RF_IN_LZ4 : RF_UNPACKED});
}

static bool poll_state(answer *a) {
  a->state = rf_call_poll(a->call);
  return true;
}

// The first chunk that starts at the row, or else the one that holds it.
static uint32_t chunk_at_row(const rf_content *content, uint64_t row) {
  uint32_t index = 0;
  while (index < content->chunk_count && rf_content_rows_before(content, index) < row &&
         rf_content_rows_before(content, index + 1) <= row) {
    index++;
  }
  return index;
}

static bool fetch(answer *a) {
  rf_server *server = a->call->server;
  const rf_thrift_field *start_row = rf_thrift_find(&a->request, 1282);
  rf_lock(&server->lock);
  uint32_t first = server->cursor;
  rf_unlock(&server->lock);
  a->asks_by_row = start_row != NULL;
  if (a->asks_by_row) {
    first = chunk_at_row(server->content, (uint64_t)start_row->number);
  } else if (number_in(a, 2) == FETCH_FIRST) {
    first = 0;
  } else {
    a->call->exchange.has_effect = true;
  }
  rf_call_ask_for_links(a->call, first);
  return true;
}

typedef struct {
  const char *name;
  void (*put_fields)(const answer *a);
  bool (*decide)(answer *a);  // false if memory ran out. NULL for the route below
  rf_endpoint route;
  uint32_t index;
} method;

static const method methods[] = {
    {"OpenSession", put_session, .route = RF_ENDPOINT_SESSION},
    {"ExecuteStatement", put_operation, .decide = execute},
    {"GetOperationStatus", put_state, .decide = poll_state},
    {"GetResultSetMetadata", put_metadata, .route = RF_ENDPOINT_ASIDE},
    {"FetchResults", put_page, .decide = fetch},
    {"CancelOperation", .route = RF_ENDPOINT_CLOSING, .index = RF_CLOSES_STATEMENT},
    {"CloseOperation", .route = RF_ENDPOINT_CLOSING, .index = RF_CLOSES_STATEMENT},
    {"CloseSession", .route = RF_ENDPOINT_CLOSING, .index = RF_CLOSES_SESSION},
};

static const method *find_method(const char *name) {
  for (const method *each = methods; each < methods + RF_COUNT(methods); each++) {
    if (strcmp(each->name, name) == 0) return each;
  }
  return NULL;
}

static bool send_error(rf_call *call) {
  const char *excuse = rf_call_excuse(call);
  rf_call_add_header(call, "X-Thriftserver-Error-Message", excuse);
  return rf_call_send(call, (rf_body){(uint8_t *)excuse, strlen(excuse), false}, "text/plain");
}

// With no `known` method, it is Thrift's own exception for that.
static bool send_reply(answer *a, const method *known) {
  rf_body_writer writer;
  if (!rf_body_begin(&writer)) return false;
  a->to = writer.file;
  rf_thrift_begin_message(a->to, known != NULL ? RF_THRIFT_REPLY : RF_THRIFT_EXCEPTION,
                          a->request.method, a->request.sequence);
  if (known != NULL) {
    put_response(a, 0, known->put_fields);
  } else {
    rf_thrift_put_text(a->to, 1, rf_call_excuse(a->call));
    put_i32(a, 2, 1);
  }
  rf_thrift_end(a->to);
  return rf_call_reply(a->call, rf_body_end(&writer), "application/x-thrift");
}

bool rf_answer_databricks_thrift(rf_call *call) {
  if (rf_is_databricks_aside(call)) return rf_answer_databricks_aside(call);
  answer a = {.call = call};
  if (strcmp(call->method, "POST") != 0 ||
      !rf_thrift_read_call(call->upload.bytes, call->upload.size_bytes, &a.request)) {
    rf_call_decide_unknown(call, 400, "it is no POST of a call in Thrift's binary protocol");
    return send_error(call);
  }
  const method *known = find_method(a.request.method);
  if (known == NULL || known->route == RF_ENDPOINT_ASIDE) {
    RF_SET_TEXT(call->exchange.name, a.request.method);
  }
  if (known == NULL) {
    rf_call_decide_unknown(call, 200, "riffle's Thrift service has no such method");
    return send_reply(&a, NULL);
  }
  rf_call_demand_token(call, "Bearer ", "");
  if (known->decide == NULL) rf_call_decide(call, known->route, known->index);
  if (known->decide != NULL && !known->decide(&a)) return false;
  return rf_call_is_granted(call) ? send_reply(&a, known) : send_error(call);
}
