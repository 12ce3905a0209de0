#include "lib/chunk/http/decoder.h"

#include <criterion/criterion.h>
#include <lz4frame.h>
#include <string.h>

TestSuite(decoder, .timeout = 60);

enum { MAX_BYTES = 600 << 10 };

static uint8_t plain[MAX_BYTES], body[2 * MAX_BYTES], decoded[MAX_BYTES];
static size_t plain_bytes, body_bytes, decoded_bytes, declared_bytes, offered_bytes;
static unsigned state = 1;

static size_t below(size_t bound) {
  return (size_t)rand_r(&state) % bound;
}

static bool take(void *receiver, const void *bytes, size_t size_bytes) {
  (void)receiver;
  offered_bytes += size_bytes;
  if (decoded_bytes + size_bytes > declared_bytes) return false;
  memcpy(decoded + decoded_bytes, bytes, size_bytes);
  decoded_bytes += size_bytes;
  return true;
}

static void add_frame(size_t size_bytes, size_t alphabet) {
  LZ4F_preferences_t preferences = {
      .frameInfo = {.blockSizeID = (LZ4F_blockSizeID_t)(LZ4F_max64KB + below(3)),
                    .blockMode = (LZ4F_blockMode_t)below(2),
                    .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                    .contentSize = below(2) ? size_bytes : 0}};
  for (size_t i = 0; i < size_bytes; i++) plain[plain_bytes + i] = (uint8_t)below(alphabet);
  body_bytes += LZ4F_compressFrame(body + body_bytes, sizeof body - body_bytes, plain + plain_bytes,
                                   size_bytes, &preferences);
  declared_bytes = plain_bytes += size_bytes;
}

static void make_body(unsigned seed) {
  plain_bytes = body_bytes = 0;
  for (unsigned frames = 1 + seed % 3; frames > 0; frames--) {
    size_t size_bytes = seed % 20 ? below(2000) : (64 << 10) * (1 + below(3));
    add_frame(size_bytes, (size_t)1 << below(9));
  }
}

static rf_cause decode(rf_decoder *decoder, size_t size_bytes) {
  rf_request request = {.bytes = take};
  rf_download_error error = {0};
  size_t longest = (size_t)8 << below(14);
  decoded_bytes = offered_bytes = 0;
  rf_decoder_reset(decoder);
  for (size_t at = 0, step; at < size_bytes; at += step) {
    step = 1 + below(size_bytes - at < longest ? size_bytes - at : longest);
    if (!rf_decoder_feed(decoder, body + at, step, &request, &error)) return error.cause;
  }
  rf_decoder_finish(decoder, &error);
  return error.cause;
}

static bool came_back(void) {
  return decoded_bytes == plain_bytes && memcmp(decoded, plain, plain_bytes) == 0;
}

Test(decoder, frames_come_back_in_any_pieces_and_no_cut_or_damage_passes_for_the_whole) {
  rf_decoder *decoder = rf_decoder_create();
  for (unsigned seed = 0; seed < 300; seed++) {
    make_body(seed);
    cr_assert(decode(decoder, body_bytes) == RF_CAUSE_NONE && came_back(), "seed %u", seed);
    cr_assert_eq(decode(decoder, body_bytes - 1 - below(4)), RF_CAUSE_CORRUPT, "seed %u", seed);
    body[below(body_bytes)] ^= (uint8_t)(1 << below(8));
    cr_assert(decode(decoder, body_bytes) != RF_CAUSE_NONE || came_back(), "seed %u", seed);
  }
  rf_decoder_destroy(decoder);
}

Test(decoder, a_body_that_decodes_past_its_size_is_stopped_within_one_buffer) {
  rf_decoder *decoder = rf_decoder_create();
  add_frame(MAX_BYTES, 1);
  declared_bytes = 100;
  cr_assert_eq(decode(decoder, body_bytes), RF_CAUSE_INTERRUPTED);
  cr_assert_leq(offered_bytes, 64 << 10);
  rf_decoder_destroy(decoder);
}
