// Snowflake's API: a login, a query, and a result that lists all its chunks.
#include <string.h>

#include "server/state.h"

#define QUERY_ID "72696666-6c65-4000-8000-000000000000"
#define RESULT_PATH "/queries/" QUERY_ID "/result"

enum { SELECT_TYPE = 0x1000, COMMAND_TYPE = 0x4000, VALIDITY_S = 3600 };

static const char *const metadata[] = {
    "logicalType", "FIXED",      "precision", "18",         "scale", "0", "physicalType",
    "SB8",         "byteLength", "8",         "charLength", "0",     NULL};

static json_t *succeed(json_t *data) {
  return json_pack("{s:b,s:n,s:n,s:o?}", "success", true, "code", "message", "data", data);
}

static json_t *make_error(const rf_call *call) {
  return json_pack("{s:b,s:s}", "success", false, "message", rf_call_excuse(call));
}

static bool starts_with_any(const char *text, const char *const *starts) {
  for (; text != NULL && *starts != NULL; starts++) {
    if (strncasecmp(text, *starts, strlen(*starts)) == 0) return true;
  }
  return false;
}

// The service picks the format by the driver's name, unless a parameter of the session does.
static void note_formats(rf_server *server, const json_t *login) {
  static const char *const read_arrow[] = {"PythonConnector", "JDBC", "ODBC", "Go", ".NET", NULL};
  const char *driver = json_string_value(json_object_get(login, "CLIENT_APP_ID"));
  const char *asked = NULL;
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(json_object_get(login, "SESSION_PARAMETERS"), key, value) {
    if (strcasestr(key, "QUERY_RESULT_FORMAT") != NULL) asked = json_string_value(value);
  }
  rf_lock(&server->lock);
  server->insists_on_arrow = starts_with_any(asked, (const char *const[]){"ARROW", NULL});
  server->takes_arrow = asked == NULL && starts_with_any(driver, read_arrow);
  rf_unlock(&server->lock);
}

// The JDBC driver cannot do without the size of a chunk, in MB.
static json_t *make_parameters(void) {
  return json_pack("[{s:s,s:b},{s:s,s:b},{s:s,s:i}]", "name", "AUTOCOMMIT", "value", true, "name",
                   "CLIENT_TELEMETRY_ENABLED", "value", false, "name", "CLIENT_RESULT_CHUNK_SIZE",
                   "value", 160);
}

static json_t *answer_login(rf_call *call) {
  json_auto_t *request = rf_call_read_json(call);
  rf_call_decide(call, RF_ENDPOINT_SESSION, 0);
  if (!rf_call_is_granted(call)) return make_error(call);
  note_formats(call->server, json_object_get(request, "data"));
  const char *token = call->server->token;
  return succeed(json_pack("{s:s,s:s,s:i,s:i,s:i,s:s,s:o,s:{}}", "token", token, "masterToken",
                           token, "validityInSeconds", VALIDITY_S, "masterValidityInSeconds",
                           VALIDITY_S, "sessionId", 1, "serverVersion", "9.0.0", "parameters",
                           make_parameters(), "sessionInfo"));
}

// With no rows yet.
static json_t *make_result(int statement_type, bool is_arrow) {
  json_t *column = json_pack("{s:s,s:s,s:i,s:i,s:n,s:n,s:b,s:s,s:s,s:s}", "name", "id", "type",
                             "fixed", "precision", 18, "scale", 0, "length", "byteLength",
                             "nullable", true, "database", "", "schema", "", "table", "");
  return json_pack("{s:s,s:i,s:s,s:[o],s:o,s:o,s:i,s:i,s:i}", "queryId", QUERY_ID,
                   "statementTypeId", statement_type, "queryResultFormat",
                   is_arrow ? "arrow" : "json", "rowtype", column,
                   is_arrow ? "rowsetBase64" : "rowset", is_arrow ? json_string("") : json_array(),
                   "parameters", make_parameters(), "version", 1, "total", 0, "returned", 0);
}

static void add_chunks(json_t *result, const rf_call *call) {
  const rf_server *server = call->server;
  const rf_content *content = server->content;
  if (content->chunk_count == 0) return;
  json_t *chunks = json_array();
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    rf_issued_link link = rf_call_issue_link(call, i);
    json_array_append_new(chunks,
                          json_pack("{s:s,s:I,s:I,s:I}", "url", link.url, "rowCount",
                                    (json_int_t)content->chunks[i].row_count, "uncompressedSize",
                                    (json_int_t)server->chunks[i].decoded_bytes, "compressedSize",
                                    (json_int_t)server->chunks[i].wire_bytes));
  }
  json_int_t rows = (json_int_t)rf_content_rows_before(content, content->chunk_count);
  const char *header = server->options.link_headers ? server->header_value : NULL;
  json_object_update_new(
      result, json_pack("{s:o,s:{s:s*},s:I,s:I}", "chunks", chunks, "chunkHeaders", RF_LINK_HEADER,
                        header, "total", rows, "returned", rows));
}

static json_t *make_query(const rf_call *call, rf_statement_state state) {
  if (!rf_call_is_granted(call)) return make_error(call);
  if (state == RF_STATEMENT_RUNS) {
    return json_pack("{s:b,s:s,s:s,s:{s:s,s:s}}", "success", true, "code", "333333", "message",
                     "the query is still running", "data", "queryId", QUERY_ID, "getResultUrl",
                     RESULT_PATH);
  }
  if (state == RF_STATEMENT_FAILED) {
    return json_pack("{s:b,s:s,s:s,s:{s:s,s:s,s:s}}", "success", false, "code", "100038", "message",
                     RF_FAILURE_MESSAGE, "data", "queryId", QUERY_ID, "sqlState", "22018",
                     "errorCode", "100038");
  }
  json_t *result = make_result(SELECT_TYPE, rf_server_form(call->server).arrow_metadata != NULL);
  add_chunks(result, call);
  return succeed(result);
}

// Drivers send some of their own, as they open and close.
static bool is_command(const json_t *request) {
  static const char *const verbs[] = {"ALTER ", "BEGIN", "COMMIT", "ROLLBACK", "USE ", NULL};
  return starts_with_any(json_string_value(json_object_get(request, "sqlText")), verbs);
}

static json_t *answer_query(rf_call *call) {
  rf_server *server = call->server;
  json_auto_t *request = rf_call_read_json(call);
  if (is_command(request)) {
    rf_call_decide(call, RF_ENDPOINT_ASIDE, 0);
    return rf_call_is_granted(call) ? succeed(make_result(COMMAND_TYPE, false)) : make_error(call);
  }
  rf_statement_state state = rf_call_execute(call);
  rf_lock(&server->lock);
  bool is_arrow = server->insists_on_arrow || (server->takes_arrow && server->plan.arrow);
  rf_unlock(&server->lock);
  const rf_form form = {is_arrow ? metadata : NULL, server->plan.gzip ? RF_IN_GZIP : RF_UNPACKED};
  return rf_server_agree(server, form) ? make_query(call, state) : NULL;
}

// One path polls a query that is running, and renews the links of one that is done.
static json_t *answer_result(rf_call *call) {
  if (rf_server_statement_state(call->server) != RF_STATEMENT_DONE) {
    return make_query(call, rf_call_poll(call));
  }
  rf_call_ask_for_links(call, 0);
  return make_query(call, RF_STATEMENT_DONE);
}

static json_t *answer_api(rf_call *call) {
  if (rf_call_is(call, "POST", "/session/v1/login-request")) return answer_login(call);
  rf_call_demand_token(call, "Snowflake Token=\"", "\"");
  if (rf_call_is(call, "POST", "/queries/v1/query-request")) return answer_query(call);
  if (rf_call_is(call, "GET", RESULT_PATH) || rf_call_is(call, "POST", RESULT_PATH)) {
    return answer_result(call);
  }
  if (rf_call_is(call, "POST", "/session") && rf_call_argument(call, "delete")[0] != '\0') {
    rf_call_decide(call, RF_ENDPOINT_CLOSING, RF_CLOSES_SESSION);
  } else if (rf_call_is(call, "POST", "/queries/v1/abort-request")) {
    rf_call_decide(call, RF_ENDPOINT_CLOSING, RF_CLOSES_STATEMENT);
  } else if (rf_call_is(call, "POST", "/telemetry/send*") ||
             rf_call_is(call, "POST", "/session/heartbeat")) {
    rf_call_decide(call, RF_ENDPOINT_ASIDE, 0);
  } else {
    rf_call_decide_unknown(call, 404, "the API has no such request");
  }
  return rf_call_is_granted(call) ? succeed(NULL) : make_error(call);
}

bool rf_answer_snowflake(rf_call *call) {
  return rf_call_reply_json(call, answer_api(call));
}
