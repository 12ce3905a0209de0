// Reading a request, and wrapping up its answer.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "server/state.h"

static const char *value_of(const rf_call *call, enum MHD_ValueKind kind, const char *name) {
  const char *value = MHD_lookup_connection_value(call->connection, kind, name);
  return value != NULL ? value : "";
}

const char *rf_call_header(const rf_call *call, const char *name) {
  return value_of(call, MHD_HEADER_KIND, name);
}

const char *rf_call_argument(const rf_call *call, const char *name) {
  return value_of(call, MHD_GET_ARGUMENT_KIND, name);
}

bool rf_call_is(const rf_call *call, const char *method, const char *path) {
  size_t length = strcspn(path, "*");
  if (strcmp(call->method, method) != 0 || strncmp(call->path, path, length) != 0) return false;
  const char *rest = call->path + length;
  return path[length] == '*' || rest[0] == '\0' || strcmp(rest, "/") == 0;
}

bool rf_call_names_chunk(const rf_call *call, const char *prefix, uint32_t *index) {
  if (strncmp(call->path, prefix, strlen(prefix)) != 0) return false;
  const char *digits = call->path + strlen(prefix);
  if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0') return false;
  unsigned long long number = strtoull(digits, NULL, 10);
  *index = (uint32_t)number;
  return number < call->server->content->chunk_count;
}

void rf_call_demand_token(rf_call *call, const char *before, const char *after) {
  const char *given = rf_call_header(call, "Authorization");
  char rest[RF_SECRET_SIZE + 8];
  snprintf(rest, sizeof rest, "%s%s", call->server->token, after);
  if (strncasecmp(given, before, strlen(before)) != 0 ||
      strcmp(given + strlen(before), rest) != 0) {
    rf_call_refuse(call, 401, "the token is missing or wrong");
  }
}

json_t *rf_call_read_json(rf_call *call) {
  json_t *read = json_loadb((const char *)call->upload.bytes, call->upload.size_bytes,
                            JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
  if (json_is_object(read)) return read;
  json_decref(read);
  rf_call_refuse(call, 400, "the request's body is not a JSON object");
  return NULL;
}

void rf_call_add_header(rf_call *call, const char *name, const char *value) {
  size_t count = 0;
  while (call->headers[count].name != NULL) count++;
  assert(count + 1 < RF_MAX_REPLY_HEADERS);
  call->headers[count].name = name;
  call->headers[count].value = value;
}

bool rf_call_reply(rf_call *call, rf_body body, const char *content_type) {
  if (call->exchange.fault.kind == RF_FAULT_CORRUPT) body.size_bytes /= 2;
  return rf_call_send(call, body, content_type);
}

bool rf_call_reply_json(rf_call *call, json_t *reply) {
  char *text = json_dumps(reply, JSON_COMPACT);
  json_decref(reply);
  if (text == NULL) return false;
  return rf_call_reply(call, (rf_body){(uint8_t *)text, strlen(text), true}, "application/json");
}
