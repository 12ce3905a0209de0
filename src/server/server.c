#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "server/state.h"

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

// Each connection has a thread to itself.
static _Thread_local bool connection_used;

// An answer given before the whole request is read would cost the connection its reuse.
static bool is_whole(size_t *upload_bytes, void **state) {
  bool whole = *state != NULL && *upload_bytes == 0;
  *state = state;
  *upload_bytes = 0;
  return whole;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_bytes, void **state) {
  (void)version, (void)upload;
  const rf_port *port = context;
  if (!is_whole(upload_bytes, state)) return MHD_YES;
  rf_call call = {.server = port->server, .connection = connection, .reused = connection_used};
  connection_used = true;
  call.socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  call.exchange = (rf_exchange){.arrived_s = arrival_s(call.socket), .route = RF_ENDPOINT_UNKNOWN};
  if (strcmp(method, "GET") != 0) rf_call_refuse(&call, 405, "the method is not GET");
  return port->answer(&call, path);
}

static bool listen_on_loopback(rf_port *port, const char *path) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  port->daemon = MHD_start_daemon(
      MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
      on_request, port, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_END);
  if (port->daemon == NULL) return false;
  unsigned number = MHD_get_daemon_info(port->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
  snprintf(port->url, sizeof port->url, "http://127.0.0.1:%u%s", number, path);
  return true;
}

static bool make_secret(char *secret) {
  uint8_t bytes[RF_SECRET_SIZE / 2];
  if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes) return false;
  for (size_t i = 0; i < sizeof bytes; i++) snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
  return true;
}

static bool measure_links(rf_server *server) {
  const rf_content *content = server->content;
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    bool on_wire = server->options.sizes != RF_SIZES_DECODED;
    uint32_t frames = on_wire ? rf_server_planned(server, i).frames : 0;
    rf_body body = rf_body_of(&content->chunks[i], frames, RF_FAULT_NONE);
    if (body.bytes == NULL) return false;
    server->chunks[i].link_bytes = body.size_bytes;
    if (body.owned) free(body.bytes);
  }
  return true;
}

static bool open_server(rf_server *server) {
  server->spare_socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (server->spare_socket < 0 || !make_secret(server->token) || !make_secret(server->signature) ||
      !make_secret(server->header_value)) {
    return false;
  }
  if (server->content == NULL) {
    server->content = &server->generated;
    if (!rf_content_generate(&server->generated, &server->plan)) return false;
  }
  server->chunks = calloc((size_t)server->content->chunk_count + 1, sizeof *server->chunks);
  return server->chunks != NULL && measure_links(server) &&
         listen_on_loopback(&server->storage, RF_STORAGE_PATH) &&
         listen_on_loopback(&server->api, RF_STATEMENT_PATH);
}

rf_server *rf_server_start(const rf_server_options *options) {
  rf_server *server = calloc(1, sizeof *server);
  if (server == NULL) return NULL;
  server->options = *options;
  server->plan = *options->plan;
  server->content = options->content;
  server->api = (rf_port){.server = server, .answer = rf_answer_api};
  server->storage = (rf_port){.server = server, .answer = rf_answer_storage};
  rf_mutex_init(&server->lock);
  if (open_server(server)) return server;
  int cause = errno;
  rf_server_stop(server);
  errno = cause;
  return NULL;
}

void rf_server_stop(rf_server *server) {
  if (server->api.daemon != NULL) MHD_stop_daemon(server->api.daemon);
  if (server->storage.daemon != NULL) MHD_stop_daemon(server->storage.daemon);
  if (server->spare_socket >= 0) close(server->spare_socket);
  rf_mutex_destroy(&server->lock);
  rf_content_free(&server->generated);
  free(server->chunks);
  free(server);
}

const char *rf_server_url(const rf_server *server) {
  return server->api.url;
}

const char *rf_server_token(const rf_server *server) {
  return server->token;
}

const rf_content *rf_server_content(const rf_server *server) {
  return server->content;
}

uint64_t rf_server_declared_bytes(const rf_server *server, uint32_t index) {
  return server->options.sizes == RF_SIZES_WIRE ? server->chunks[index].link_bytes
                                                : server->content->chunks[index].size_bytes;
}

bool rf_server_is_stalling(rf_server *server) {
  return atomic_load(&server->stalls) > 0;
}

rf_planned_chunk rf_server_planned(const rf_server *server, uint32_t index) {
  if (index < server->plan.chunk_count) return server->plan.chunks[index];
  return (rf_planned_chunk){.frames = server->plan.lz4 ? 1 : 0};
}

// Replaces each `start`, and the characters of `rest` that follow it, with a shorter `label`.
static void replace(char *text, const char *start, const char *rest, const char *label) {
  for (char *at = text; (at = strstr(at, start)) != NULL;) {
    char *end = at + strlen(start);
    end += strspn(end, rest);
    at = mempcpy(at, label, strlen(label));
    memmove(at, end, strlen(end) + 1);
  }
}

void rf_server_redact(const rf_server *server, char *text) {
  replace(text, server->storage.url, "0123456789abcdefghijklmnopqrstuvwxyz?&=", "[link]");
  replace(text, server->signature, "", "[signature]");
  replace(text, server->token, "", "[token]");
  replace(text, server->header_value, "", "[header]");
}
