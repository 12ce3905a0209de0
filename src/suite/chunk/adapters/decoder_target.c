// The first byte sets the size of the pieces in which a body arrives. The rest is decoded as it
// stands, where the pieces must not matter, and is also compressed, when it must come back.
#include <lz4frame.h>
#include <stdlib.h>

#include "lib/chunk/http/decoder.h"
#include "worker/harness/harness.h"

enum { DECLARED_BYTES = 256 << 10 };

typedef struct output {
  size_t size_bytes;
  uint32_t hash;
  bool whole;
} output;

static bool take(void *receiver, const void *bytes, size_t size_bytes) {
  output *out = receiver;
  rf_assert(out->size_bytes <= DECLARED_BYTES);
  out->size_bytes += size_bytes;
  for (size_t i = 0; i < size_bytes; i++) out->hash = out->hash * 31 + ((const uint8_t *)bytes)[i];
  return out->size_bytes <= DECLARED_BYTES;
}

static output decode(rf_decoder *decoder, const uint8_t *body, size_t size_bytes, size_t piece) {
  output out = {.whole = true};
  rf_request request = {.receiver = &out, .bytes = take};
  rf_download_error error = {0};
  rf_decoder_reset(decoder);
  for (size_t at = 0; at < size_bytes && out.whole; at += piece) {
    size_t step = size_bytes - at < piece ? size_bytes - at : piece;
    out.whole = rf_decoder_feed(decoder, body + at, step, &request, &error);
  }
  out.whole = out.whole && rf_decoder_finish(decoder, &error);
  rf_assert(out.whole == (error.cause == RF_CAUSE_NONE));
  return out;
}

static void expect_same(output a, output b) {
  rf_assert(a.whole == b.whole);
  if (a.whole && (a.size_bytes != b.size_bytes || a.hash != b.hash)) {
    rf_fail("data-wrong", "One body decoded to two results, of %zu and %zu bytes.", a.size_bytes,
            b.size_bytes);
  }
}

static void round_trip(rf_decoder *decoder, const uint8_t *plain, size_t size_bytes, size_t piece) {
  size_t capacity = LZ4F_compressFrameBound(size_bytes, NULL);
  uint8_t *frame = malloc(capacity);
  if (!frame) rf_give_up("out of memory");
  size_t frame_bytes = LZ4F_compressFrame(frame, capacity, plain, size_bytes, NULL);
  output expected = {0};
  expected.whole = take(&expected, plain, size_bytes);
  expect_same(decode(decoder, frame, frame_bytes, piece), expected);
  if (decode(decoder, frame, frame_bytes - 1, piece).whole) {
    rf_fail("data-truncated", "A frame that lacked its last byte was accepted.");
  }
  free(frame);
}

void rf_test(void) {
  size_t size_bytes;
  const uint8_t *input = rf_input(&size_bytes);
  if (size_bytes-- == 0) return;
  size_t piece = (size_t)*input++ + 1;
  rf_decoder *decoder = rf_decoder_create();
  if (!decoder) rf_give_up("out of memory");
  output at_once = decode(decoder, input, size_bytes, size_bytes);
  rf_event("%s", at_once.whole ? "the body decodes" : "the body is refused");
  expect_same(at_once, decode(decoder, input, size_bytes, piece));
  round_trip(decoder, input, size_bytes, piece);
  rf_decoder_destroy(decoder);
}
