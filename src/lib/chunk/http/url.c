#include "lib/chunk/http/url.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chunk/error.h"

static CURLUcode set_http_url(CURLU *url, const char *text) {
  char *scheme = NULL;
  // A signature covers the path as written.
  CURLUcode code = curl_url_set(url, CURLUPART_URL, text, CURLU_PATH_AS_IS);
  if (!code) code = curl_url_get(url, CURLUPART_SCHEME, &scheme, 0);
  if (!code && strcmp(scheme, "https") != 0 && strcmp(scheme, "http") != 0) {
    code = CURLUE_UNSUPPORTED_SCHEME;
  }
  curl_free(scheme);
  return code;
}

CURLU *rf_url_parse(const char *text, const char *name, rf_download_error *error) {
  CURLU *url = curl_url();
  CURLUcode code = url ? set_http_url(url, text) : CURLUE_OUT_OF_MEMORY;
  if (!code) return url;
  curl_url_cleanup(url);
  rf_download_error_set(error,
                        code == CURLUE_OUT_OF_MEMORY ? RF_CAUSE_RESOURCES : RF_CAUSE_REJECTED,
                        "%s must start with https:// or http:// and be well formed (%s)", name,
                        curl_url_strerror(code));
  return NULL;
}

static bool extend_path(CURLU *url, uint32_t chunk) {
  char *path, *longer;
  if (curl_url_get(url, CURLUPART_PATH, &path, 0)) return false;
  size_t length = strlen(path);
  if (length > 0 && path[length - 1] == '/') path[length - 1] = '\0';
  bool made = asprintf(&longer, "%s/result/chunks/%u", path, chunk) >= 0;
  curl_free(path);
  if (!made) return false;
  bool set = !curl_url_set(url, CURLUPART_PATH, longer, 0);
  free(longer);
  return set;
}

CURLU *rf_url_of_page(CURLU *statement, uint32_t chunk) {
  CURLU *page = curl_url_dup(statement);
  if (page && extend_path(page, chunk)) return page;
  curl_url_cleanup(page);
  return NULL;
}

bool rf_url_is_loopback(CURLU *url) {
  char *host;
  struct in_addr address;
  if (curl_url_get(url, CURLUPART_HOST, &host, 0)) return false;
  bool loopback = inet_pton(AF_INET, host, &address) == 1
                      ? ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                      : curl_strequal(host, "localhost") || strcmp(host, "[::1]") == 0;
  curl_free(host);
  return loopback;
}
