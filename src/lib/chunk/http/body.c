#include "lib/chunk/http/body.h"

#include <inttypes.h>

#include "lib/chunk/http/manifest.h"

static bool sizes_differ(const rf_http_body *b) {
  return b->manifest_bytes != b->link_bytes;
}

// LZ4 adds little to what it cannot shrink, but endless empty frames would add nothing at all.
uint64_t rf_http_body_limit(const rf_http_body *b) {
  return b->decoder && !sizes_differ(b) ? 2 * b->link_bytes + (64 << 10) : b->link_bytes;
}

static bool pass_on(const rf_http_body *b, const void *bytes, size_t size_bytes) {
  if (b->request->bytes(b->request->receiver, bytes, size_bytes)) return true;
  rf_download_error_set(&b->reply->error, RF_CAUSE_INTERRUPTED, "the receiver stopped");
  return false;
}

static bool measure(void *receiver, const void *bytes, size_t size_bytes) {
  (void)bytes;
  rf_reply *reply = receiver;
  reply->decoded_bytes += size_bytes;
  return reply->decoded_bytes <= RF_MAX_CHUNK_BYTES;
}

static bool pass_on_packed(const rf_http_body *b, const void *bytes, size_t size_bytes) {
  rf_reply *reply = b->reply;
  const rf_request measuring = {.receiver = reply, .bytes = measure};
  reply->packed = true;
  if (rf_decoder_feed(b->decoder, bytes, size_bytes, &measuring, &reply->error)) {
    return pass_on(b, bytes, size_bytes);
  }
  if (reply->decoded_bytes > RF_MAX_CHUNK_BYTES) {
    rf_download_error_set(&reply->error, RF_CAUSE_REJECTED,
                          "the body decodes past the limit of %d bytes", RF_MAX_CHUNK_BYTES);
  }
  return false;
}

static bool may_be_packed(const rf_http_body *b) {
  return !sizes_differ(b) && b->request->takes_packed;
}

static bool take_lz4(rf_http_body *b, const void *bytes, size_t size_bytes, uint64_t length_bytes) {
  b->wire_bytes += size_bytes;
  if (may_be_packed(b) && length_bytes == b->link_bytes)
    return pass_on_packed(b, bytes, size_bytes);
  return rf_decoder_feed(b->decoder, bytes, size_bytes, b->request, &b->reply->error);
}

bool rf_http_body_feed(rf_http_body *b, const void *bytes, size_t size_bytes,
                       uint64_t length_bytes) {
  if (!b->decoder) return pass_on(b, bytes, size_bytes);
  if (may_be_packed(b) && length_bytes == RF_UNKNOWN_LENGTH) {
    return rf_buffer_append(&b->held, bytes, size_bytes, &b->reply->error);
  }
  return take_lz4(b, bytes, size_bytes, length_bytes);
}

static void judge_lz4(rf_http_body *b) {
  const rf_buffer *held = &b->held;
  if (held->bytes && !take_lz4(b, held->bytes, held->size_bytes, held->size_bytes)) return;
  if (sizes_differ(b) && b->wire_bytes != b->link_bytes) {
    rf_download_error_set(&b->reply->error, RF_CAUSE_CORRUPT,
                          "the body has %" PRIu64 " of the %" PRIu64
                          " bytes that its link declares",
                          b->wire_bytes, b->link_bytes);
  } else {
    rf_decoder_finish(b->decoder, &b->reply->error);
  }
}

void rf_http_body_finish(rf_http_body *b) {
  if (!b->decoder) return;
  if (b->reply->error.cause == RF_CAUSE_NONE) judge_lz4(b);
  rf_decoder_reset(b->decoder);
  free(b->held.bytes);
}

static bool fill(void *receiver, const void *bytes, size_t size_bytes) {
  rf_buffer *room = receiver;
  if (size_bytes > room->capacity_bytes - room->size_bytes) return false;
  memcpy(room->bytes + room->size_bytes, bytes, size_bytes);
  room->size_bytes += size_bytes;
  return true;
}

bool rf_http_body_unpack(const void *packed, size_t packed_bytes, void *decoded,
                         size_t decoded_bytes, rf_download_error *error) {
  rf_decoder *decoder = rf_decoder_create();
  if (!decoder) {
    rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory to decode LZ4");
    return false;
  }
  rf_buffer room = {.bytes = decoded, .capacity_bytes = decoded_bytes};
  const rf_request filling = {.receiver = &room, .bytes = fill};
  bool unpacked = rf_decoder_feed(decoder, packed, packed_bytes, &filling, error);
  rf_decoder_destroy(decoder);
  return unpacked;
}
