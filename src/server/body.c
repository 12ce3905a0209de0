#include "server/body.h"

#include <lz4frame.h>
#include <stdlib.h>
#include <string.h>

// A frame ends with an end mark and a checksum, of 4 bytes each.
enum { FRAME_TRAILER_BYTES = 8 };

static const char surplus[] = "z,9999999\n";
static const LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag =
                                                   LZ4F_contentChecksumEnabled};

static rf_body plain_body(const rf_content_chunk *chunk, rf_fault_kind fault) {
  rf_body body = {.bytes = chunk->bytes, .size_bytes = chunk->size_bytes};
  if (fault != RF_FAULT_CORRUPT && fault != RF_FAULT_OVERSIZED) return body;
  if (fault == RF_FAULT_CORRUPT && body.size_bytes > 0) {
    body.size_bytes /= 2;
    return body;
  }
  body = (rf_body){.size_bytes = chunk->size_bytes + sizeof surplus - 1, .owned = true};
  body.bytes = malloc(body.size_bytes);
  if (body.bytes == NULL) return body;
  memcpy(mempcpy(body.bytes, chunk->bytes, chunk->size_bytes), surplus, sizeof surplus - 1);
  return body;
}

// Compression cannot fail when it has the room that its own bound asks for.
static void add_frame(rf_body *body, const void *bytes, size_t size_bytes) {
  size_t room_bytes = LZ4F_compressFrameBound(size_bytes, &preferences);
  body->size_bytes += LZ4F_compressFrame(body->bytes + body->size_bytes, room_bytes, bytes,
                                         size_bytes, &preferences);
}

static rf_body lz4_body(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault) {
  size_t share_bytes = chunk->size_bytes / frames;
  size_t frame_bytes = LZ4F_compressFrameBound(share_bytes + frames + sizeof surplus, &preferences);
  rf_body body = {.bytes = calloc(frames + 1, frame_bytes), .owned = true};
  if (body.bytes == NULL) return body;

  size_t at = 0;
  for (uint32_t i = 1; i < frames; i++, at += share_bytes) {
    add_frame(&body, chunk->bytes + at, share_bytes);
  }
  if (fault != RF_FAULT_CUT_AT_FRAME) add_frame(&body, chunk->bytes + at, chunk->size_bytes - at);
  if (fault == RF_FAULT_OVERSIZED) add_frame(&body, surplus, sizeof surplus - 1);
  if (fault == RF_FAULT_CORRUPT) {
    // A block ends with a literal, so this one still decodes, and only the checksum tells.
    body.bytes[body.size_bytes - 1 - (chunk->size_bytes > 0 ? FRAME_TRAILER_BYTES : 0)] ^= 0x20;
  }
  return body;
}

rf_body rf_body_of(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault) {
  return frames == 0 ? plain_body(chunk, fault) : lz4_body(chunk, frames, fault);
}
