// Counts the rows of a decoded chunk, in each of the API's formats.
#ifndef RIFFLE_LIB_CHUNK_HTTP_ROWS_H
#define RIFFLE_LIB_CHUNK_HTTP_ROWS_H

#include <riffle/http.h>

// False if the chunk stops inside its format's own structure, or has fewer than `row_count` rows.
// More are fine: CSV has a header, and line breaks inside quotes.
bool rf_check_rows(rf_http_format format, const uint8_t *bytes, size_t size_bytes,
                   uint64_t row_count, rf_download_error *error);

#endif
