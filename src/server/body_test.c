// What storage sends decodes to the chunk, and no damaged body can pass for a sound one.
#include "server/body.h"

#include <criterion/criterion.h>
#include <lz4frame.h>
#include <string.h>

#include "base/util.h"

TestSuite(body, .timeout = 120);

enum { MAX_BYTES = 1000 * 1000, MAX_FRAMES = 3 };
static const size_t UNDECODABLE = SIZE_MAX;
static uint8_t rows[MAX_BYTES], decoded[MAX_BYTES + 100];

static size_t decode(rf_body body) {
  LZ4F_dctx *context = NULL;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  size_t size_bytes = 0, wanted = 0;
  for (size_t at = 0; at < body.size_bytes && wanted == 0;) {
    size_t made = sizeof decoded - size_bytes, used = body.size_bytes - at;
    wanted = LZ4F_decompress(context, decoded + size_bytes, &made, body.bytes + at, &used, NULL);
    size_bytes += made;
    at += used;
  }
  LZ4F_freeDecompressionContext(context);
  return wanted == 0 ? size_bytes : UNDECODABLE;
}

// Every size that a scenario draws, at every scale.
static void for_each_chunk(void (*check)(const rf_content_chunk *)) {
  static const uint32_t sizes[] = {0, 1, 128, 200, 400, 1000}, scales[] = {1, 10, 400, 1000};
  for (size_t i = 0; i < RF_COUNT(sizes) * RF_COUNT(scales); i++) {
    uint32_t size_bytes = sizes[i % RF_COUNT(sizes)] * scales[i / RF_COUNT(sizes)];
    rf_plan_fill((uint32_t)i, rows, size_bytes);
    check(&(rf_content_chunk){.bytes = rows, .size_bytes = size_bytes});
  }
}

static void check_sound(const rf_content_chunk *chunk) {
  for (uint32_t frames = 1; frames <= MAX_FRAMES; frames++) {
    rf_body body = rf_body_of(chunk, frames, RF_FAULT_NONE);
    cr_assert_eq(decode(body), chunk->size_bytes);
    cr_assert_eq(memcmp(decoded, chunk->bytes, chunk->size_bytes), 0);
    free(body.bytes);
  }
}

Test(body, any_number_of_frames_decodes_to_the_chunk) {
  for_each_chunk(check_sound);
}

static void check_lz4_damage(const rf_content_chunk *chunk, uint32_t frames, rf_fault_kind fault) {
  rf_body sound = rf_body_of(chunk, frames, RF_FAULT_NONE), body = rf_body_of(chunk, frames, fault);
  size_t decoded_bytes = decode(body);
  // An empty chunk loses nothing with its last frame.
  if (decoded_bytes != UNDECODABLE && (chunk->size_bytes > 0 || fault != RF_FAULT_CUT_AT_FRAME)) {
    for (size_t i = 0; i < 2; i++) {
      size_t declared_bytes = i ? sound.size_bytes : chunk->size_bytes;
      cr_expect(decoded_bytes != declared_bytes && body.size_bytes != declared_bytes,
                "%s: %zu bytes in %u frames", rf_fault_name(fault), chunk->size_bytes, frames);
    }
  }
  free(sound.bytes);
  free(body.bytes);
}

static void check_damage(const rf_content_chunk *chunk) {
  static const rf_fault_kind faults[] = {RF_FAULT_CORRUPT, RF_FAULT_OVERSIZED,
                                         RF_FAULT_CUT_AT_FRAME};
  for (const rf_fault_kind *fault = faults; fault < faults + RF_COUNT(faults); fault++) {
    for (uint32_t frames = 1; frames <= MAX_FRAMES; frames++)
      check_lz4_damage(chunk, frames, *fault);
    rf_body plain = rf_body_of(chunk, 0, *fault);
    cr_expect_eq(plain.size_bytes == chunk->size_bytes, *fault == RF_FAULT_CUT_AT_FRAME);
    if (plain.owned) free(plain.bytes);
  }
}

// Otherwise a client that allows for both meanings of `byte_count` would be blamed for it.
Test(body, damage_fails_a_checksum_or_matches_neither_meaning_of_the_size) {
  for_each_chunk(check_damage);
}
