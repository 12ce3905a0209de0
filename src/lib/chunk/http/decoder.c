#include "lib/chunk/http/decoder.h"

#include <lz4frame.h>
#include <stdlib.h>

#include "lib/chunk/error.h"

struct rf_decoder {
  LZ4F_dctx *context;  // made for each body, so an idle connection holds no block buffers
  bool inside_frame;
  uint8_t decoded[64 << 10];
};

rf_decoder *rf_decoder_create(void) {
  return calloc(1, sizeof(rf_decoder));
}

void rf_decoder_destroy(rf_decoder *decoder) {
  if (decoder) rf_decoder_reset(decoder);
  free(decoder);
}

void rf_decoder_reset(rf_decoder *decoder) {
  LZ4F_freeDecompressionContext(decoder->context);
  decoder->context = NULL;
  decoder->inside_frame = false;
}

bool rf_decoder_feed(rf_decoder *d, const void *bytes, size_t size_bytes, const rf_request *request,
                     rf_download_error *error) {
  if (!d->context && LZ4F_isError(LZ4F_createDecompressionContext(&d->context, LZ4F_VERSION))) {
    rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory to decode LZ4");
    return false;
  }
  // A full buffer may leave more of the block behind, even with no input left.
  size_t produced = 0;
  for (size_t at = 0; at < size_bytes || (d->inside_frame && produced == sizeof d->decoded);) {
    size_t consumed = size_bytes - at;
    produced = sizeof d->decoded;
    size_t wanted = LZ4F_decompress(d->context, d->decoded, &produced, (const uint8_t *)bytes + at,
                                    &consumed, NULL);
    if (LZ4F_isError(wanted)) {
      rf_download_error_set(error, RF_CAUSE_CORRUPT, "the body is not valid LZ4 (%s)",
                            LZ4F_getErrorName(wanted));
      return false;
    }
    at += consumed;
    d->inside_frame = wanted != 0;
    if (produced > 0 && !request->bytes(request->receiver, d->decoded, produced)) {
      rf_download_error_set(error, RF_CAUSE_INTERRUPTED, "the receiver stopped");
      return false;
    }
  }
  return true;
}

bool rf_decoder_finish(const rf_decoder *decoder, rf_download_error *error) {
  if (!decoder->inside_frame) return true;
  rf_download_error_set(error, RF_CAUSE_CORRUPT, "the body ends inside an LZ4 frame");
  return false;
}
