// URLs, read by libcurl's own parser, so that what is checked is what is fetched.
#ifndef RIFFLE_LIB_CHUNK_HTTP_URL_H
#define RIFFLE_LIB_CHUNK_HTTP_URL_H

#include <curl/curl.h>
#include <riffle/transport.h>

// An http or https URL, for curl_url_cleanup. Otherwise NULL, and an error that calls it `name`.
CURLU *rf_url_parse(const char *text, const char *name, rf_download_error *error);

// The page of links that starts at `chunk`, with the statement's host and query. NULL without
// memory.
CURLU *rf_url_of_page(CURLU *statement, uint32_t chunk);

// A proxy named in the environment could not reach such a host.
bool rf_url_is_loopback(CURLU *url);

#endif
