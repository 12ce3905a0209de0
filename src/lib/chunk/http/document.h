// Joins a result's chunks into one document. Each chunk is a whole one of its own, and a reader
// given several in a row would stop after the first.
//
// Until it is ended, what has been written of Arrow or JSON is not valid, so it cannot be taken
// for the whole.
#ifndef RIFFLE_LIB_CHUNK_HTTP_DOCUMENT_H
#define RIFFLE_LIB_CHUNK_HTTP_DOCUMENT_H

#include <riffle/http.h>

#include "lib/chunk/http/buffer.h"

// Start it with the first two members. Chunks of an unknown format are written as they are.
typedef struct rf_document {
  rf_http_format format;
  bool (*write)(const void *bytes, size_t size_bytes, rf_download_error *error);

  uint32_t chunks;    // added so far
  bool begun;         // something has been written
  uint8_t last_byte;  // of CSV; of Arrow too, where it is held back
  rf_buffer schema;
} rf_document;

bool rf_document_add(rf_document *document, const uint8_t *bytes, size_t size_bytes,
                     rf_download_error *error);
bool rf_document_end(rf_document *document, rf_download_error *error);
void rf_document_free(rf_document *document);

#endif
