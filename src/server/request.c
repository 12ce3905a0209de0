// Listening, and reading each request whole before it is answered.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

#include "server/state.h"

enum { MAX_UPLOAD_BYTES = 1 << 20 };
static const char too_large[] = "the request's body is over 1 MiB";

static double arrival_s(int socket) {
  // The kernel counts in ticks, so its figure may be one too high.
  enum { TICK_MS = 10 };
  uint64_t now_us = rf_monotonic_us();
  struct tcp_info info = {0};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  uint32_t waited_ms = info.tcpi_last_data_recv > TICK_MS ? info.tcpi_last_data_recv - TICK_MS : 0;
  return (double)now_us / 1e6 - waited_ms / 1e3;
}

// What lasts as long as a connection.
typedef struct {
  bool used;
  rf_body upload;  // of its latest request
} connection_state;

static void on_connection(void *context, struct MHD_Connection *connection, void **kept,
                          enum MHD_ConnectionNotificationCode event) {
  (void)connection;
  const rf_port *port = context;
  if (event == MHD_CONNECTION_NOTIFY_STARTED) {
    *kept = calloc(1, sizeof(connection_state));
    return;
  }
  connection_state *state = *kept;
  if (state == NULL) return;
  if (!state->used) atomic_fetch_add(&port->server->fruitless_connections, 1);
  free(state->upload.bytes);
  free(state);
}

static bool add_to_upload(rf_body *upload, const char *bytes, size_t size_bytes) {
  uint8_t *grown = realloc(upload->bytes, upload->size_bytes + size_bytes);
  if (grown == NULL) return false;
  memcpy(grown + upload->size_bytes, bytes, size_bytes);
  *upload = (rf_body){.bytes = grown, .size_bytes = upload->size_bytes + size_bytes};
  return true;
}

static void begin_call(rf_call *call, connection_state *state) {
  call->reused = state->used;
  state->used = true;
  call->socket =
      MHD_get_connection_info(call->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  call->exchange.arrived_s = arrival_s(call->socket);
}

static bool turn_away(rf_call *call, int status, const char *mistake) {
  rf_call_decide_unknown(call, status, mistake);
  return rf_call_reply_json(
      call, json_pack("{s:s,s:s}", "error_code", "BAD_REQUEST", "message", mistake));
}

static bool answer(const rf_port *port, rf_call *call) {
  if (strcasecmp(rf_call_header(call, "Content-Encoding"), "gzip") != 0 ||
      call->upload.size_bytes == 0) {
    return port->answer(call);
  }
  call->upload = rf_body_gunzip(call->upload.bytes, call->upload.size_bytes, MAX_UPLOAD_BYTES);
  bool answered = call->upload.bytes != NULL
                      ? port->answer(call)
                      : turn_away(call, 400, "the request's body is not gzip of up to 1 MiB");
  rf_body_free(call->upload);
  return answered;
}

// It is called for the headers, for each piece of the body, and once more. An answer given before
// that costs the connection its reuse, and none can be given in the middle of the body.
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_bytes, void **begun) {
  (void)version;
  const rf_port *port = context;
  connection_state *state =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
  if (state == NULL) return MHD_NO;
  rf_call call = {.server = port->server, .connection = connection, .method = method, .path = path};
  if (*begun == NULL) {
    *begun = state;
    state->upload.size_bytes = 0;
    if (strtoull(rf_call_header(&call, "Content-Length"), NULL, 10) <= MAX_UPLOAD_BYTES) {
      return MHD_YES;
    }
    begin_call(&call, state);
    return turn_away(&call, 413, too_large) ? MHD_YES : MHD_NO;
  }
  size_t size_bytes = *piece_bytes;
  *piece_bytes = 0;
  if (size_bytes > 0 && state->upload.size_bytes + size_bytes <= MAX_UPLOAD_BYTES) {
    return add_to_upload(&state->upload, piece, size_bytes) ? MHD_YES : MHD_NO;
  }
  begin_call(&call, state);
  if (size_bytes > 0) {
    rf_call_decide_unknown(&call, 0, too_large);
    return MHD_NO;
  }
  call.upload = state->upload;
  return answer(port, &call) ? MHD_YES : MHD_NO;
}

bool rf_port_listen(rf_port *port, const char *path) {
  const rf_authority *authority = port->server->options.authority;
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  struct MHD_OptionItem tls[3] = {{MHD_OPTION_END, 0, NULL}};
  unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
  if (authority != NULL) {
    flags |= MHD_USE_TLS;
    tls[0] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)authority->key};
    tls[1] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)authority->certificate};
  }
  port->daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, port, MHD_OPTION_SOCK_ADDR,
                                  &address, MHD_OPTION_NOTIFY_CONNECTION, on_connection, port,
                                  MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
  if (port->daemon == NULL) return false;
  unsigned number = MHD_get_daemon_info(port->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
  snprintf(port->url, sizeof port->url, "%s://127.0.0.1:%u%s", authority != NULL ? "https" : "http",
           number, path);
  return true;
}
