#include "server/body.h"

#include <lz4frame.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/arrow.h"

// A frame ends with an end mark and a checksum, of 4 bytes each.
enum { FRAME_TRAILER_BYTES = 8, GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY = 8 };

static const char surplus[] = "z,9999999\n";
static const LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag =
                                                   LZ4F_contentChecksumEnabled};
// As the real service frames Arrow. Java's decoder takes no blocks that depend on each other.
static const LZ4F_preferences_t arrow_preferences = {
    .frameInfo = {.blockMode = LZ4F_blockIndependent,
                  .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                  .blockChecksumFlag = LZ4F_blockChecksumEnabled}};

void rf_body_free(rf_body body) {
  if (body.owned) free(body.bytes);
}

bool rf_body_begin(rf_body_writer *writer) {
  *writer = (rf_body_writer){0};
  writer->file = open_memstream(&writer->bytes, &writer->size_bytes);
  return writer->file != NULL;
}

rf_body rf_body_end(rf_body_writer *writer) {
  bool failed = ferror(writer->file) != 0;
  if (fclose(writer->file) == 0 && !failed) {
    return (rf_body){(uint8_t *)writer->bytes, writer->size_bytes, true};
  }
  free(writer->bytes);
  return (rf_body){0};
}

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
static void add_frame(rf_body *body, const void *bytes, size_t size_bytes,
                      const LZ4F_preferences_t *how) {
  size_t room_bytes = LZ4F_compressFrameBound(size_bytes, how);
  body->size_bytes +=
      LZ4F_compressFrame(body->bytes + body->size_bytes, room_bytes, bytes, size_bytes, how);
}

// 0 unless it is a whole Arrow stream.
static uint32_t count_messages(const rf_content_chunk *chunk) {
  rf_arrow_reader reader = {.bytes = chunk->bytes, .size_bytes = chunk->size_bytes};
  uint32_t count = 0;
  for (rf_arrow_message each; rf_arrow_next(&reader, &each);) count++;
  return reader.damaged ? 0 : count;
}

// The end marker holds no row, so a cut takes the message before it too.
static void add_messages(rf_body *body, const rf_content_chunk *chunk, uint32_t count,
                         bool is_cut) {
  rf_arrow_reader reader = {.bytes = chunk->bytes, .size_bytes = chunk->size_bytes};
  rf_arrow_message each;
  for (uint32_t left = count; left > (is_cut ? 2 : 0) && rf_arrow_next(&reader, &each); left--) {
    add_frame(body, each.bytes, each.size_bytes, &arrow_preferences);
  }
}

static void add_shares(rf_body *body, const rf_content_chunk *chunk, uint32_t count, bool is_cut) {
  size_t share_bytes = chunk->size_bytes / count;
  size_t at = 0;
  for (uint32_t i = 1; i < count; i++, at += share_bytes) {
    add_frame(body, chunk->bytes + at, share_bytes, &preferences);
  }
  if (!is_cut) add_frame(body, chunk->bytes + at, chunk->size_bytes - at, &preferences);
}

static rf_body lz4_body(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault) {
  uint32_t messages = count_messages(chunk);
  if (messages > 0) frames = messages;
  size_t room_bytes = LZ4F_compressFrameBound(chunk->size_bytes, &arrow_preferences) +
                      (frames + 1) * LZ4F_compressFrameBound(sizeof surplus, &arrow_preferences);
  rf_body body = {.bytes = calloc(1, room_bytes), .owned = true};
  if (body.bytes == NULL) return body;
  (messages > 0 ? add_messages : add_shares)(&body, chunk, frames, fault == RF_FAULT_CUT_AT_FRAME);
  if (fault == RF_FAULT_OVERSIZED) add_frame(&body, surplus, sizeof surplus - 1, &preferences);
  if (fault == RF_FAULT_CORRUPT) {
    // A block ends with a literal or its checksum, so it still decodes, and only a checksum tells.
    body.bytes[body.size_bytes - 1 - (chunk->size_bytes > 0 ? FRAME_TRAILER_BYTES : 0)] ^= 0x20;
  }
  return body;
}

rf_body rf_body_of(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault) {
  return frames == 0 ? plain_body(chunk, fault) : lz4_body(chunk, frames, fault);
}

// Takes a stream from its start to its end in one step.
static rf_body pump(z_stream *stream, int (*step)(z_streamp, int), size_t room_bytes) {
  uint8_t *bytes = malloc(room_bytes);
  stream->next_out = bytes;
  stream->avail_out = (uInt)room_bytes;
  if (bytes != NULL && step(stream, Z_FINISH) == Z_STREAM_END && stream->avail_in == 0) {
    return (rf_body){bytes, stream->total_out, true};
  }
  free(bytes);
  return (rf_body){0};
}

rf_body rf_body_gzip(const uint8_t *bytes, size_t size_bytes) {
  z_stream stream = {.next_in = bytes, .avail_in = (uInt)size_bytes};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    return (rf_body){0};
  }
  rf_body body = pump(&stream, deflate, deflateBound(&stream, size_bytes));
  deflateEnd(&stream);
  return body;
}

rf_body rf_body_gunzip(const uint8_t *bytes, size_t size_bytes, size_t max_bytes) {
  z_stream stream = {.next_in = bytes, .avail_in = (uInt)size_bytes};
  if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) return (rf_body){0};
  rf_body body = pump(&stream, inflate, max_bytes);
  inflateEnd(&stream);
  return body;
}
