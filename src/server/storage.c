// Object storage: the bytes behind each link.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/state.h"

static enum MHD_Result look_for_token(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value) {
  rf_call *call = context;
  const char *token = call->server->token;
  if ((kind == MHD_HEADER_KIND && strcasecmp(name, "Authorization") == 0) ||
      strstr(name, token) != NULL || (value != NULL && strstr(value, token) != NULL)) {
    call->exchange.leaks_token = true;
  }
  return MHD_YES;
}

static const char *value_of(const rf_call *call, enum MHD_ValueKind kind, const char *name) {
  const char *value = MHD_lookup_connection_value(call->connection, kind, name);
  return value != NULL ? value : "";
}

static uint32_t link_number(const rf_call *call) {
  return (uint32_t)strtoul(value_of(call, MHD_GET_ARGUMENT_KIND, "link"), NULL, 10);
}

static bool is_revoked(const rf_call *call) {
  rf_lock(&call->server->lock);
  bool revoked = link_number(call) <= call->server->chunks[call->exchange.index].revoked;
  rf_unlock(&call->server->lock);
  return revoked;
}

// A link that has been turned down once stays so, whatever its expiry says.
static void revoke_link(const rf_call *call) {
  rf_lock(&call->server->lock);
  uint32_t *revoked = &call->server->chunks[call->exchange.index].revoked;
  if (link_number(call) > *revoked) *revoked = link_number(call);
  rf_unlock(&call->server->lock);
}

static void check_link(rf_call *call) {
  const rf_server *server = call->server;
  int64_t expires_ms = strtoll(value_of(call, MHD_GET_ARGUMENT_KIND, "expires"), NULL, 10);
  if (strcmp(value_of(call, MHD_GET_ARGUMENT_KIND, "signature"), server->signature) != 0) {
    rf_call_refuse(call, 403, "the link's signature is missing or wrong");
  } else if (server->options.link_headers &&
             strcmp(value_of(call, MHD_HEADER_KIND, RF_LINK_HEADER), server->header_value) != 0) {
    rf_call_refuse(call, 403, "the link's http_headers were not sent");
  } else if (expires_ms <= rf_wall_clock_ms() || is_revoked(call)) {
    call->exchange.link_ran_out = true;
    call->exchange.fault =
        (rf_fault){.kind = RF_FAULT_EXPIRED, .status = rf_store_expired_status(server->plan.store)};
  }
}

// The codes by which each store tells one refusal from another.
static const char *error_code(const rf_call *call) {
  static const char *const expired[] = {[RF_STORE_S3] = "AccessDenied",
                                        [RF_STORE_AZURE] = "AuthenticationFailed",
                                        [RF_STORE_GCS] = "ExpiredToken"};
  const rf_exchange *exchange = &call->exchange;
  rf_store store = call->server->plan.store;
  if (exchange->fault.kind == RF_FAULT_EXPIRED) return expired[store];
  if (exchange->status == 404) return store == RF_STORE_AZURE ? "BlobNotFound" : "NoSuchKey";
  if (exchange->mistake != NULL) return "InvalidRequest";
  return store == RF_STORE_AZURE ? "ServerBusy" : "SlowDown";
}

static enum MHD_Result send_error(rf_call *call) {
  const rf_exchange *exchange = &call->exchange;
  const char *message = exchange->mistake != NULL ? exchange->mistake
                        : exchange->fault.kind == RF_FAULT_EXPIRED
                            ? "Request has expired"
                            : rf_fault_name(exchange->fault.kind);
  char *text = NULL;
  int length = asprintf(&text, "<Error><Code>%s</Code><Message>%s</Message></Error>\n",
                        error_code(call), message);
  if (length < 0) return MHD_NO;
  return rf_call_send(call, (rf_body){(uint8_t *)text, (size_t)length, true}, "application/xml");
}

enum MHD_Result rf_answer_storage(rf_call *call, const char *path) {
  rf_server *server = call->server;
  MHD_get_connection_values(call->connection, MHD_HEADER_KIND, look_for_token, call);
  MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, look_for_token, call);
  if (!rf_call_names_chunk(call, path, RF_STORAGE_PATH)) {
    rf_call_refuse(call, 404, "storage has no such path");
    rf_call_decide(call, &server->unknown, NULL);
    return send_error(call);
  }
  uint32_t index = call->exchange.index;
  rf_planned_chunk planned = rf_server_planned(server, index);
  call->exchange.route = RF_ENDPOINT_CHUNK;
  check_link(call);
  rf_call_decide(call, &server->chunks[index].storage, &planned.storage);
  if (call->exchange.fault.kind == RF_FAULT_EXPIRED) revoke_link(call);
  if (index == 0 && server->plan.slow_first_chunk) rf_call_pause(call, server->options.trickle_ms);
  if (call->exchange.status != 200) return send_error(call);
  rf_body body =
      rf_body_of(&server->content->chunks[index], planned.frames, call->exchange.fault.kind);
  return body.bytes != NULL ? rf_call_send(call, body, "application/octet-stream") : MHD_NO;
}
