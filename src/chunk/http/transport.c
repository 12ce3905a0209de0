// Turns a downloader's requests into GETs, and their bodies into manifests, links and bytes.
#include <riffle/http.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "chunk/clock.h"
#include "chunk/error.h"
#include "chunk/http/decoder.h"
#include "chunk/http/exchange.h"
#include "chunk/http/manifest.h"

typedef struct http {
  rf_http_settings settings;
  char *statement_url;
  int path_length;  // of the URL, less any query and final slash
  struct curl_slist *api_headers;
  atomic_bool lz4;  // as the manifest said
} http;

typedef struct connection {
  rf_http_handle handle;
  rf_decoder *decoder;
  const rf_request *request;  // the one under way
} connection;

typedef struct text {
  char *bytes;
  size_t size_bytes, capacity_bytes;
} text;

static bool out_of_memory(rf_download_error *error) {
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory for a request");
  return false;
}

static bool collect(void *context, const char *bytes, size_t size_bytes, rf_download_error *error) {
  text *t = context;
  if (!t->bytes || size_bytes > t->capacity_bytes - t->size_bytes) {
    size_t capacity_bytes = 2 * (t->size_bytes + size_bytes) + 1;
    char *grown = realloc(t->bytes, capacity_bytes);
    if (!grown) return out_of_memory(error);
    t->bytes = grown;
    t->capacity_bytes = capacity_bytes;
  }
  memcpy(t->bytes + t->size_bytes, bytes, size_bytes);
  t->size_bytes += size_bytes;
  return true;
}

static void read_api_reply(http *h, const rf_request *request, const text *json, rf_reply *reply) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  rf_api_reader reader = {.request = request,
                          .now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000,
                          .lz4 = atomic_load(&h->lz4),
                          .error = &reply->error};
  if (rf_api_read(&reader, json->bytes, json->size_bytes)) atomic_store(&h->lz4, reader.lz4);
}

// A page's URL is built here, not taken from the reply, so the token goes to one host only.
static void ask_api(http *h, connection *c, rf_reply *reply) {
  char *page_url = NULL;
  const char *query = h->statement_url + strcspn(h->statement_url, "?");
  if (c->request->kind == RF_REQUEST_LINKS &&
      asprintf(&page_url, "%.*s/result/chunks/%u%s", h->path_length, h->statement_url,
               c->request->chunk, query) < 0) {
    out_of_memory(&reply->error);
    return;
  }
  text json = {0};
  rf_http_get get = {.url = page_url ? page_url : h->statement_url,
                     .headers = h->api_headers,
                     .max_body_bytes = RF_MAX_API_REPLY_BYTES,
                     .cause_if_longer = RF_CAUSE_REJECTED,
                     .on_body = collect,
                     .context = &json};
  rf_http_perform(&c->handle, &h->settings, &get, reply);
  if (reply->error.cause == RF_CAUSE_NONE) read_api_reply(h, c->request, &json, reply);
  free(json.bytes);
  free(page_url);
}

static bool pass_on(void *context, const char *bytes, size_t size_bytes, rf_download_error *error) {
  const rf_request *request = ((connection *)context)->request;
  if (request->bytes(request->receiver, bytes, size_bytes)) return true;
  rf_download_error_set(error, RF_CAUSE_INTERRUPTED, "the receiver stopped");
  return false;
}

static bool decode(void *context, const char *bytes, size_t size_bytes, rf_download_error *error) {
  connection *c = context;
  return rf_decoder_feed(c->decoder, bytes, size_bytes, c->request, error);
}

static bool append_header(struct curl_slist **headers, const char *line) {
  struct curl_slist *longer = curl_slist_append(*headers, line);
  if (longer) *headers = longer;
  return longer;
}

static void get_chunk(http *h, connection *c, const char *format, rf_http_get get,
                      rf_reply *reply) {
  bool lz4 = strncmp(format, "lz4", 3) == 0;
  uint64_t size_bytes = strtoull(format + 3, NULL, 10);
  // LZ4 adds little to what it cannot shrink, but endless empty frames would add nothing at all.
  get.max_body_bytes = lz4 ? 2 * size_bytes + (64 << 10) : size_bytes;
  get.on_body = lz4 ? decode : pass_on;
  rf_http_perform(&c->handle, &h->settings, &get, reply);
  if (reply->error.cause == RF_CAUSE_NONE) rf_decoder_finish(c->decoder, &reply->error);
  rf_decoder_reset(c->decoder);
}

static void ask_storage(http *h, connection *c, rf_reply *reply) {
  char lines[RF_MAX_LINK_BYTES], *rest = lines;
  snprintf(lines, sizeof lines, "%s", c->request->secret);
  const char *format = strsep(&rest, "\n");
  rf_http_get get = {.url = strsep(&rest, "\n"), .cause_if_longer = RF_CAUSE_CORRUPT, .context = c};
  struct curl_slist *headers = NULL;
  bool built = true;
  while (built && rest && *rest) built = append_header(&headers, strsep(&rest, "\n"));
  get.headers = headers;
  if (!get.url || strlen(format) < 3) {
    rf_download_error_set(&reply->error, RF_CAUSE_REJECTED, "the link is not this transport's");
  } else if (built) {
    get_chunk(h, c, format, get, reply);
  } else {
    out_of_memory(&reply->error);
  }
  curl_slist_free_all(headers);
}

static void http_request(void *context, void *handle, const rf_request *request, rf_reply *reply) {
  connection *c = handle;
  c->request = request;
  if (request->kind == RF_REQUEST_CHUNK) {
    ask_storage(context, c, reply);
  } else {
    ask_api(context, c, reply);
  }
}

static void http_disconnect(void *context, void *handle) {
  (void)context;
  connection *c = handle;
  rf_http_handle_destroy(&c->handle);
  rf_decoder_destroy(c->decoder);
  free(c);
}

static void *http_connect(void *context) {
  connection *c = calloc(1, sizeof *c);
  if (!c) return NULL;
  c->decoder = rf_decoder_create();
  if (c->decoder && rf_http_handle_init(&c->handle, &((http *)context)->settings)) return c;
  http_disconnect(context, c);
  return NULL;
}

static void http_interrupt(void *context) {
  http *h = context;
  atomic_store(&h->settings.interrupted, true);
  eventfd_write(h->settings.wake_fd, 1);
}

static bool has_space_or_control(const char *word) {
  while ((unsigned char)*word > ' ') word++;
  return *word != '\0';
}

static bool check_options(const rf_http_options *options, rf_download_error *error) {
  const char *url = options->url ? options->url : "";
  const char *problem = NULL;
  if (!curl_strnequal(url, "https://", 8) && !curl_strnequal(url, "http://", 7)) {
    problem = "the statement's URL must start with https:// or http://";
  } else if (has_space_or_control(url)) {
    problem = "the statement's URL holds a space or a line break";
  } else if (options->token && has_space_or_control(options->token)) {
    problem = "the token holds a space or a line break";
  } else if (options->ca_file && access(options->ca_file, R_OK) != 0) {
    problem = "the file of certificates cannot be read";
  }
  if (problem) rf_download_error_set(error, RF_CAUSE_REJECTED, "%s", problem);
  return !problem;
}

static bool set_token(http *h, const char *token) {
  char *line;
  if (!token || !*token) return true;
  if (asprintf(&line, "Authorization: Bearer %s", token) < 0) return false;
  bool added = append_header(&h->api_headers, line);
  free(line);
  return added;
}

static bool configure(http *h, const rf_http_options *options) {
  h->settings.wake_fd = eventfd(0, EFD_CLOEXEC);
  h->settings.stall_ms = options->stall_ms ? options->stall_ms : 30000;
  h->settings.ca_file = options->ca_file ? strdup(options->ca_file) : NULL;
  h->statement_url = strndup(options->url, strcspn(options->url, "#"));
  h->path_length = (int)strcspn(options->url, "?#");
  if (options->url[h->path_length - 1] == '/') h->path_length--;
  return h->settings.wake_fd >= 0 && (h->settings.ca_file || !options->ca_file) &&
         h->statement_url && set_token(h, options->token);
}

static CURLcode curl_readiness;

static void start_curl(void) {
  curl_readiness = curl_global_init(CURL_GLOBAL_DEFAULT);
}

bool rf_http_open(rf_transport *transport, const rf_http_options *options,
                  rf_download_error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!check_options(options, error)) return false;
  pthread_once(&once, start_curl);
  *transport = (rf_transport){.context = calloc(1, sizeof(http)),
                              .connect = http_connect,
                              .disconnect = http_disconnect,
                              .request = http_request,
                              .interrupt = http_interrupt};
  if (transport->context && configure(transport->context, options) && !curl_readiness) return true;
  rf_http_close(transport);
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory or descriptor to start libcurl");
  return false;
}

void rf_http_close(rf_transport *transport) {
  http *h = transport->context;
  if (!h) return;
  if (h->settings.wake_fd >= 0) close(h->settings.wake_fd);
  curl_slist_free_all(h->api_headers);
  free(h->settings.ca_file);
  free(h->statement_url);
  free(h);
  transport->context = NULL;
}
