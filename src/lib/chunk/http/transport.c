// Turns a downloader's requests into GETs, and their bodies into manifests, links and bytes.
#include <riffle/http.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lock.h"
#include "lib/chunk/error.h"
#include "lib/chunk/http/body.h"
#include "lib/chunk/http/exchange.h"
#include "lib/chunk/http/manifest.h"
#include "lib/chunk/http/rows.h"
#include "lib/chunk/http/url.h"

typedef struct http {
  rf_http_settings settings;
  CURLU *statement_url;
  char *token;
  struct curl_slist *api_headers;
  bool accept_truncated;

  rf_mutex lock;  // held while a reply of the API is read and given to its receiver
  rf_manifest manifest RF_GUARDED_BY(lock);
} http;

typedef struct connection {
  rf_http_handle handle;
  rf_decoder *decoder;
  const rf_request *request;  // the one under way
} connection;

typedef struct api_reply {
  rf_buffer json;
  rf_download_error *error;
} api_reply;

static void out_of_memory(rf_download_error *error) {
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory for a request");
}

static bool collect(void *context, const void *bytes, size_t size_bytes, uint64_t length_bytes) {
  (void)length_bytes;
  api_reply *answer = context;
  return rf_buffer_append(&answer->json, bytes, size_bytes, answer->error);
}

static void read_api_reply(http *h, const rf_request *request, const api_reply *answer) {
  rf_lock(&h->lock);
  rf_api_reader reader = {.request = request,
                          .manifest = &h->manifest,
                          .now_ms = rf_wall_clock_ms(),
                          .accept_truncated = h->accept_truncated,
                          .token = h->token,
                          .error = answer->error};
  rf_api_read(&reader, answer->json.bytes, answer->json.size_bytes);
  rf_unlock(&h->lock);
}

// A page's URL is built here, not taken from the reply, so the token goes to one host only.
static void ask_api(http *h, connection *c, rf_reply *reply) {
  CURLU *url = c->request->kind == RF_REQUEST_LINKS
                   ? rf_url_of_page(h->statement_url, c->request->chunk)
                   : curl_url_dup(h->statement_url);
  if (!url) {
    out_of_memory(&reply->error);
    return;
  }
  api_reply answer = {.error = &reply->error};
  rf_http_get get = {.url = url,
                     .headers = h->api_headers,
                     .max_body_bytes = RF_MAX_API_REPLY_BYTES,
                     .cause_if_longer = RF_CAUSE_REJECTED,
                     .on_body = collect,
                     .context = &answer};
  rf_http_perform(&c->handle, &h->settings, &get, reply);
  if (reply->error.cause == RF_CAUSE_NONE) read_api_reply(h, c->request, &answer);
  free(answer.json.bytes);
  curl_url_cleanup(url);
}

static bool append_header(struct curl_slist **headers, const char *line) {
  struct curl_slist *longer = curl_slist_append(*headers, line);
  if (longer) *headers = longer;
  return longer;
}

static bool feed(void *body, const void *bytes, size_t size_bytes, uint64_t length_bytes) {
  return rf_http_body_feed(body, bytes, size_bytes, length_bytes);
}

static void get_chunk(http *h, connection *c, char *sizes, rf_http_get get, rf_reply *reply) {
  rf_http_body body = {.request = c->request, .reply = reply};
  if (strncmp(sizes, "lz4", 3) == 0) body.decoder = c->decoder;
  body.manifest_bytes = strtoull(sizes + 3, &sizes, 10);
  body.link_bytes = strtoull(sizes, NULL, 10);
  get.max_body_bytes = rf_http_body_limit(&body);
  get.cause_if_longer = RF_CAUSE_CORRUPT;
  get.on_body = feed;
  get.context = &body;
  rf_http_perform(&c->handle, &h->settings, &get, reply);
  rf_http_body_finish(&body);
}

static void ask_storage(http *h, connection *c, rf_reply *reply) {
  char lines[RF_MAX_LINK_BYTES], *rest = lines;
  snprintf(lines, sizeof lines, "%s", c->request->secret);
  char *sizes = strsep(&rest, "\n");
  if (!rest || strlen(sizes) < 3) {
    rf_download_error_set(&reply->error, RF_CAUSE_REJECTED, "the link is not this transport's");
    return;
  }
  CURLU *url = rf_url_parse(strsep(&rest, "\n"), "the link", &reply->error);
  if (!url) return;
  struct curl_slist *headers = NULL;
  bool built = true;
  while (built && rest && *rest) built = append_header(&headers, strsep(&rest, "\n"));
  if (built) {
    get_chunk(h, c, sizes, (rf_http_get){.url = url, .headers = headers}, reply);
  } else {
    out_of_memory(&reply->error);
  }
  curl_slist_free_all(headers);
  curl_url_cleanup(url);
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

static bool http_unpack(void *context, uint32_t chunk, const void *packed, size_t packed_bytes,
                        void *decoded, size_t decoded_bytes, rf_download_error *error) {
  (void)context, (void)chunk;
  return rf_http_body_unpack(packed, packed_bytes, decoded, decoded_bytes, error);
}

// With LZ4 a size may have either of two meanings, and a cut body could match the wrong one.
static bool http_verify(void *context, uint32_t chunk, const void *bytes, size_t size_bytes,
                        rf_download_error *error) {
  http *h = context;
  rf_lock(&h->lock);
  bool in_doubt = h->manifest.lz4 && chunk < h->manifest.chunk_count;
  uint64_t row_count = in_doubt ? h->manifest.chunks[chunk].row_count : 0;
  rf_http_format format = h->manifest.result.format;
  rf_unlock(&h->lock);
  return !in_doubt || rf_check_rows(format, bytes, size_bytes, row_count, error);
}

rf_http_result rf_http_describe(const rf_transport *transport) {
  http *h = transport->context;
  rf_lock(&h->lock);
  rf_http_result result = h->manifest.result;
  rf_unlock(&h->lock);
  return result;
}

static bool has_space_or_control(const char *word) {
  while ((unsigned char)*word > ' ') word++;
  return *word != '\0';
}

static bool check_options(const rf_http_options *options, rf_download_error *error) {
  const char *problem = NULL;
  if (options->token && has_space_or_control(options->token)) {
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
  h->token = strdup(token);
  if (!h->token || asprintf(&line, "Authorization: Bearer %s", token) < 0) return false;
  bool added = append_header(&h->api_headers, line);
  free(line);
  return added;
}

static bool configure(http *h, const rf_http_options *options) {
  rf_mutex_init(&h->lock);
  h->accept_truncated = options->accept_truncated;
  h->settings.wake_fd = eventfd(0, EFD_CLOEXEC);
  h->settings.stall_ms = options->stall_ms ? options->stall_ms : 30000;
  h->settings.ca_file = options->ca_file ? strdup(options->ca_file) : NULL;
  return h->settings.wake_fd >= 0 && (h->settings.ca_file || !options->ca_file) &&
         set_token(h, options->token);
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
                              .interrupt = http_interrupt,
                              .unpack = http_unpack,
                              .verify = http_verify};
  http *h = transport->context;
  if (h && configure(h, options) && !curl_readiness) {
    h->statement_url = rf_url_parse(options->url ? options->url : "", "the statement's URL", error);
    if (h->statement_url) return true;
  } else {
    rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory or descriptor to start libcurl");
  }
  rf_http_close(transport);
  return false;
}

void rf_http_close(rf_transport *transport) RF_UNCHECKED {
  http *h = transport->context;
  if (!h) return;
  if (h->settings.wake_fd >= 0) close(h->settings.wake_fd);
  curl_slist_free_all(h->api_headers);
  free(h->settings.ca_file);
  curl_url_cleanup(h->statement_url);
  free(h->token);
  free(h->manifest.chunks);
  rf_mutex_destroy(&h->lock);
  free(h);
  transport->context = NULL;
}
