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

static uint32_t link_number(const rf_call *call) {
  return (uint32_t)strtoul(rf_call_argument(call, "link"), NULL, 10);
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
  int64_t expires_ms = strtoll(rf_call_argument(call, "expires"), NULL, 10);
  if (strcmp(rf_call_argument(call, "signature"), server->signature) != 0) {
    rf_call_refuse(call, 403, "the link's signature is missing or wrong");
  } else if (server->options.link_headers &&
             strcmp(rf_call_header(call, RF_LINK_HEADER), server->header_value) != 0) {
    rf_call_refuse(call, 403, "the link's headers were not sent");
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
  if (exchange->status == 412) return "PreconditionFailed";
  if (exchange->status == 416) return "InvalidRange";
  if (exchange->mistake != NULL) return "InvalidRequest";
  return store == RF_STORE_AZURE ? "ServerBusy" : "SlowDown";
}

bool rf_call_send_storage_error(rf_call *call) {
  bool has_expired = call->exchange.fault.kind == RF_FAULT_EXPIRED;
  char *text = NULL;
  int length =
      asprintf(&text, "<Error><Code>%s</Code><Message>%s</Message></Error>\n", error_code(call),
               has_expired ? "Request has expired" : rf_call_excuse(call));
  if (length < 0) return false;
  return rf_call_send(call, (rf_body){(uint8_t *)text, (size_t)length, true}, "application/xml");
}

bool rf_answer_storage(rf_call *call) {
  rf_server *server = call->server;
  rf_exchange *exchange = &call->exchange;
  MHD_get_connection_values(call->connection, MHD_HEADER_KIND, look_for_token, call);
  MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, look_for_token, call);
  uint32_t index = 0;
  if (!rf_call_names_chunk(call, RF_STORAGE_PATH, &index)) {
    rf_call_decide_unknown(call, 404, "storage has no such path");
    return rf_call_send_storage_error(call);
  }
  if (strcmp(call->method, "GET") != 0) rf_call_refuse(call, 405, "the method is not GET");
  rf_form form = rf_server_form(server);
  exchange->index = index;
  exchange->is_packed = form.packing != RF_UNPACKED;
  exchange->is_arrow = form.arrow_metadata != NULL;
  check_link(call);
  rf_call_decide(call, RF_ENDPOINT_CHUNK, index);
  if (exchange->fault.kind == RF_FAULT_EXPIRED) revoke_link(call);
  if (index == 0 && server->plan.slow_first_chunk) rf_call_pause(call, server->options.trickle_ms);
  if (!rf_call_is_granted(call)) return rf_call_send_storage_error(call);
  if (form.packing == RF_IN_GZIP) rf_call_add_header(call, "Content-Encoding", "gzip");
  return rf_call_send(call, rf_server_body(server, index, exchange->fault.kind),
                      "application/octet-stream");
}
