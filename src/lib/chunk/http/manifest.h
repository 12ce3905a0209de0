// Reads the API's replies: a statement with its manifest, or a page of links.
#ifndef RIFFLE_LIB_CHUNK_HTTP_MANIFEST_H
#define RIFFLE_LIB_CHUNK_HTTP_MANIFEST_H

#include <riffle/http.h>

enum {
  RF_MAX_API_REPLY_BYTES = 32 << 20,
  RF_MAX_CHUNK_COUNT = 250000,
  RF_MAX_CHUNK_BYTES = 1 << 30,
  RF_MAX_LINK_BYTES = 16 << 10,  // with its headers
};

typedef struct rf_declared_chunk {
  uint64_t size_bytes;
  uint64_t row_count;  // 0 if it is not given
} rf_declared_chunk;

// Start it as zeros, and free `chunks`.
typedef struct rf_manifest {
  rf_http_result result;
  bool lz4;
  uint32_t chunk_count;
  rf_declared_chunk *chunks;
} rf_manifest;

typedef struct rf_api_reader {
  const rf_request *request;  // says which reply to expect, and receives what it holds
  rf_manifest *manifest;      // replaced by a statement's, and needed for a page
  int64_t now_ms;             // since 1970
  bool accept_truncated;
  const char *token;  // to keep out of messages; may be NULL
  rf_download_error *error;
} rf_api_reader;

// A link's secret is lines of text, each with its newline: "lz4" or "raw" with the manifest's size
// and the link's own, the URL, and then the headers as libcurl takes them.
bool rf_api_read(rf_api_reader *reader, const char *json, size_t size_bytes);

// Reads a time such as 2024-11-08T15:20:17.922Z, or one with an offset, as milliseconds since 1970.
bool rf_parse_timestamp(const char *text, int64_t *ms);

#endif
