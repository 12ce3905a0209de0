#include "lib/chunk/http/exchange.h"

#include <inttypes.h>

#include "base/clock.h"
#include "lib/chunk/error.h"
#include "lib/chunk/http/body.h"
#include "lib/chunk/http/url.h"

// An error's body is read and dropped up to this size, which keeps its connection usable.
enum { MAX_ERROR_BODY_BYTES = 64 << 10, RECEIVE_BUFFER_BYTES = 256 << 10 };

typedef struct transfer {
  rf_http_handle *handle;
  const rf_http_settings *settings;
  const rf_http_get *get;
  rf_download_error *error;  // set by whatever stops the transfer from our side
  uint64_t received_bytes;
  uint64_t heard_us;
} transfer;

static long status_of(const transfer *t) {
  long status = 0;
  curl_easy_getinfo(t->handle->easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

static uint64_t content_length(const transfer *t) {
  curl_off_t length = -1;
  curl_easy_getinfo(t->handle->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  return length >= 0 ? (uint64_t)length : RF_UNKNOWN_LENGTH;
}

static uint64_t promised_bytes(const transfer *t) {
  return content_length(t) != RF_UNKNOWN_LENGTH ? content_length(t) : 0;
}

static bool check_interrupt(const transfer *t) {
  if (!atomic_load(&t->settings->interrupted)) return true;
  rf_download_error_set(t->error, RF_CAUSE_INTERRUPTED, "the request was interrupted");
  return false;
}

static bool check_length(const transfer *t) {
  uint64_t max_bytes = t->get->max_body_bytes;
  if (t->received_bytes <= max_bytes && promised_bytes(t) <= max_bytes) return true;
  rf_download_error_set(t->error, t->get->cause_if_longer,
                        "the body is longer than the limit of %" PRIu64 " bytes", max_bytes);
  return false;
}

static size_t on_header(char *bytes, size_t one, size_t size_bytes, void *context) {
  (void)bytes, (void)one;
  ((transfer *)context)->heard_us = rf_monotonic_us();
  return size_bytes;
}

static size_t on_body(char *bytes, size_t one, size_t size_bytes, void *context) {
  (void)one;
  transfer *t = context;
  t->received_bytes += size_bytes;
  bool go_on = status_of(t) != 200
                   ? t->received_bytes <= MAX_ERROR_BODY_BYTES
                   : check_interrupt(t) && check_length(t) &&
                         t->get->on_body(t->get->context, bytes, size_bytes, content_length(t));
  t->heard_us = rf_monotonic_us();
  return go_on ? size_bytes : size_bytes + 1;
}

bool rf_http_handle_init(rf_http_handle *h, const rf_http_settings *settings) {
  *h = (rf_http_handle){.multi = curl_multi_init(), .easy = curl_easy_init()};
  if (!h->multi || !h->easy) return false;
  curl_multi_setopt(h->multi, CURLMOPT_MAXCONNECTS, 2L);  // one to the API and one to storage
  curl_easy_setopt(h->easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(h->easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(h->easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(h->easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(h->easy, CURLOPT_PATH_AS_IS, 1L);  // a signature covers the path as written
  if (settings->ca_file) {
    if (curl_easy_setopt(h->easy, CURLOPT_CAINFO, settings->ca_file)) return false;
    curl_easy_setopt(h->easy, CURLOPT_CAPATH, NULL);
  }
  return !curl_easy_setopt(h->easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_BYTES) &&
         !curl_easy_setopt(h->easy, CURLOPT_USERAGENT, "riffle");
}

void rf_http_handle_destroy(rf_http_handle *h) {
  curl_easy_cleanup(h->easy);
  curl_multi_cleanup(h->multi);
}

// Redirects are not followed, so the URL's own scheme is the only one.
static CURLcode start(transfer *t) {
  CURL *easy = t->handle->easy;
  CURLU *url = t->get->url;
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, t->get->headers);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, t);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, t);
  CURLcode code = curl_easy_setopt(easy, CURLOPT_CURLU, url);
  if (!code) code = curl_easy_setopt(easy, CURLOPT_PROXY, rf_url_is_loopback(url) ? "" : NULL);
  if (!code && curl_multi_add_handle(t->handle->multi, easy)) code = CURLE_OUT_OF_MEMORY;
  return code;
}

// Silence is judged just after a look at the socket, so a starved thread is not taken for a stall.
static CURLcode drive(transfer *t) {
  CURLM *multi = t->handle->multi;
  struct curl_waitfd wake = {.fd = t->settings->wake_fd, .events = CURL_WAIT_POLLIN};
  while (check_interrupt(t)) {
    int running, left;
    uint64_t looked_us = rf_monotonic_us();
    if (curl_multi_perform(multi, &running)) return CURLE_OUT_OF_MEMORY;
    const CURLMsg *done = curl_multi_info_read(multi, &left);
    if (done) return done->data.result;
    uint64_t due_us = t->heard_us + rf_us_of_ms(t->settings->stall_ms);
    if (looked_us >= due_us) return CURLE_OPERATION_TIMEDOUT;
    uint64_t wait_ms = (due_us - looked_us) / 1000 + 1;
    if (curl_multi_poll(multi, &wake, 1, wait_ms < 1000 ? (int)wait_ms : 1000, NULL)) {
      return CURLE_OUT_OF_MEMORY;
    }
  }
  return CURLE_ABORTED_BY_CALLBACK;
}

static rf_cause cause_of(CURLcode code) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return RF_CAUSE_TIMEOUT;
    case CURLE_OUT_OF_MEMORY:
      return RF_CAUSE_RESOURCES;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return RF_CAUSE_REJECTED;
    default:
      return RF_CAUSE_NETWORK;
  }
}

// libcurl's detailed message may quote the URL, so only its fixed phrases are used.
static void describe(const transfer *t, CURLcode code) {
  if (code == CURLE_PARTIAL_FILE && promised_bytes(t) > 0) {
    rf_download_error_set(t->error, RF_CAUSE_NETWORK,
                          "the body ended after %" PRIu64 " of its %" PRIu64 " bytes",
                          t->received_bytes, promised_bytes(t));
  } else if (code == CURLE_OPERATION_TIMEDOUT) {
    rf_download_error_set(t->error, RF_CAUSE_TIMEOUT, "nothing came for %" PRIu64 " ms",
                          (rf_monotonic_us() - t->heard_us) / 1000);
  } else {
    rf_download_error_set(t->error, cause_of(code), "%s", curl_easy_strerror(code));
  }
}

static void describe_status(const transfer *t, rf_reply *reply) {
  curl_off_t seconds = 0;
  curl_easy_getinfo(t->handle->easy, CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > UINT32_MAX / 1000) seconds = UINT32_MAX / 1000;
  reply->retry_after_ms = seconds > 0 ? (uint32_t)seconds * 1000 : 0;
  rf_download_error_set(&reply->error, RF_CAUSE_STATUS, "HTTP status %ld", status_of(t));
  reply->error.status = (int)status_of(t);
}

void rf_http_perform(rf_http_handle *handle, const rf_http_settings *settings,
                     const rf_http_get *get, rf_reply *reply) {
  transfer t = {handle, settings, get, &reply->error, 0, rf_monotonic_us()};
  uint64_t began_us = t.heard_us;
  CURLcode code = start(&t);
  if (!code) code = drive(&t);
  if (reply->error.cause == RF_CAUSE_NONE) {
    // A transfer that heard nothing may still show the status of the one before.
    bool answered = code == CURLE_OK || t.heard_us != began_us;
    if (answered && status_of(&t) > 200) {
      describe_status(&t, reply);
    } else if (code != CURLE_OK) {
      describe(&t, code);
    }
  }
  curl_multi_remove_handle(handle->multi, handle->easy);
  curl_easy_setopt(handle->easy, CURLOPT_CURLU, NULL);
}
