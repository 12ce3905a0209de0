// One GET at a time on a libcurl handle that keeps its sockets, with a way to interrupt it.
#ifndef RIFFLE_LIB_CHUNK_HTTP_EXCHANGE_H
#define RIFFLE_LIB_CHUNK_HTTP_EXCHANGE_H

#include <curl/curl.h>
#include <riffle/transport.h>
#include <stdatomic.h>

// What all of a transport's connections share.
typedef struct rf_http_settings {
  char *ca_file;
  uint32_t stall_ms;
  atomic_bool interrupted;
  int wake_fd;  // readable for good once `interrupted` is set
} rf_http_settings;

typedef struct rf_http_handle {
  CURLM *multi;
  CURL *easy;
} rf_http_handle;

typedef struct rf_http_get {
  CURLU *url;
  const struct curl_slist *headers;
  uint64_t max_body_bytes;
  rf_cause cause_if_longer;
  // Takes the body of a 200, whose whole length is `length_bytes` or RF_UNKNOWN_LENGTH. Before it
  // gives false it fills the reply's error.
  bool (*on_body)(void *context, const void *bytes, size_t size_bytes, uint64_t length_bytes);
  void *context;
} rf_http_get;

bool rf_http_handle_init(rf_http_handle *handle, const rf_http_settings *settings);
void rf_http_handle_destroy(rf_http_handle *handle);

void rf_http_perform(rf_http_handle *handle, const rf_http_settings *settings,
                     const rf_http_get *get, rf_reply *reply);

#endif
