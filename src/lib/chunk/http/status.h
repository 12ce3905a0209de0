// Reads a statement's `status`: whether it has a result, and if not, why.
#ifndef RIFFLE_LIB_CHUNK_HTTP_STATUS_H
#define RIFFLE_LIB_CHUNK_HTTP_STATUS_H

#include <jansson.h>
#include <riffle/transport.h>

// True if it has succeeded. The service's message is passed on, less any link and `token`.
bool rf_check_status(const json_t *status, const char *token, rf_download_error *error);

// `word` if it is a constant in capitals, or else "unknown": other text might hold a secret.
const char *rf_printable_constant(const char *word);

#endif
