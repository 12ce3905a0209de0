#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "server/protocols/databricks.h"

static bool make_secret(char *secret) {
  uint8_t bytes[RF_SECRET_SIZE / 2];
  if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes) return false;
  for (size_t i = 0; i < sizeof bytes; i++) snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
  return true;
}

static bool open_server(rf_server *server) {
  server->spare_socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (server->spare_socket < 0 || !make_secret(server->token) || !make_secret(server->signature) ||
      !make_secret(server->header_value)) {
    return false;
  }
  const rf_protocol *protocol = server->options.protocol;
  bool has_rows = rf_protocol_has(protocol, RF_HAS_ROWS);
  if (server->content == NULL) {
    server->content = &server->generated;
    if (!rf_content_generate(&server->generated, &server->plan, has_rows)) return false;
  }
  server->chunks = calloc((size_t)server->content->chunk_count + 1, sizeof *server->chunks);
  // A statement that is sent says which form it takes, and that replaces this one.
  const rf_form form = {has_rows ? rf_spark_metadata : NULL,
                        server->plan.lz4 && !has_rows ? RF_IN_LZ4 : RF_UNPACKED};
  return server->chunks != NULL && rf_server_agree(server, form) &&
         rf_port_listen(&server->storage, RF_STORAGE_PATH) &&
         rf_port_listen(&server->api, protocol->url_path);
}

rf_server *rf_server_start(const rf_server_options *options) {
  rf_server *server = calloc(1, sizeof *server);
  if (server == NULL) return NULL;
  server->options = *options;
  if (options->protocol == NULL) server->options.protocol = rf_protocols;
  server->plan = *options->plan;
  server->content = options->content;
  server->api = (rf_port){.server = server, .answer = server->options.protocol->answer};
  server->storage = (rf_port){.server = server, .answer = rf_answer_storage};
  rf_mutex_init(&server->lock);
  pthread_cond_init(&server->turn_given, NULL);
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
  pthread_cond_destroy(&server->turn_given);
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

uint32_t rf_server_fruitless_connections(rf_server *server) {
  return atomic_load(&server->fruitless_connections);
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
