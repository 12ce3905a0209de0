// Decodes a body of LZ4 frames as it arrives, in constant memory.
#ifndef RIFFLE_LIB_CHUNK_HTTP_DECODER_H
#define RIFFLE_LIB_CHUNK_HTTP_DECODER_H

#include <riffle/transport.h>

typedef struct rf_decoder rf_decoder;

// NULL if memory ran out.
rf_decoder *rf_decoder_create(void);
void rf_decoder_destroy(rf_decoder *decoder);

// Starts a body, whatever became of the last one.
void rf_decoder_reset(rf_decoder *decoder);

// Gives the request's receiver all that these bytes decode to, and stops as soon as it declines.
bool rf_decoder_feed(rf_decoder *decoder, const void *bytes, size_t size_bytes,
                     const rf_request *request, rf_download_error *error);

// False if the body ended inside a frame.
bool rf_decoder_finish(const rf_decoder *decoder, rf_download_error *error);

#endif
