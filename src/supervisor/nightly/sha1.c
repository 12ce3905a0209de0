#include "supervisor/nightly/sha1.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 80 };

static uint32_t rotate(uint32_t word, unsigned bits) {
  return word << bits | word >> (32 - bits);
}

static uint32_t mix(unsigned round, uint32_t b, uint32_t c, uint32_t d) {
  if (round < 20) return ((b & c) | (~b & d)) + 0x5a827999;
  if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1;
  if (round < 60) return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
  return (b ^ c ^ d) + 0xca62c1d6;
}

static void add_block(uint32_t state[5], const uint8_t *block) {
  uint32_t w[ROUNDS] = {0};
  for (unsigned i = 0; i < BLOCK_BYTES; i++) w[i / 4] = w[i / 4] << 8 | block[i];
  for (unsigned i = 16; i < ROUNDS; i++)
    w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
  uint32_t v[5];
  memcpy(v, state, sizeof v);
  for (unsigned i = 0; i < ROUNDS; i++) {
    uint32_t next = rotate(v[0], 5) + mix(i, v[1], v[2], v[3]) + v[4] + w[i];
    memcpy(v, (uint32_t[]){next, v[0], rotate(v[1], 30), v[2], v[3]}, sizeof v);
  }
  for (unsigned i = 0; i < 5; i++) state[i] += v[i];
}

void rf_sha1(const void *bytes, size_t size, char digits[RF_SHA1_DIGITS + 1]) {
  size_t padded_size = ((size + LENGTH_BYTES) / BLOCK_BYTES + 1) * BLOCK_BYTES;
  RF_SCOPED uint8_t *padded = rf_allocate(padded_size, 1);
  memcpy(padded, bytes, size);
  padded[size] = 0x80;
  for (unsigned i = 0; i < LENGTH_BYTES; i++) {
    padded[padded_size - 1 - i] = (uint8_t)((uint64_t)size * 8 >> 8 * i);
  }
  uint32_t state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  for (size_t at = 0; at < padded_size; at += BLOCK_BYTES) add_block(state, padded + at);
  for (size_t i = 0; i < 5; i++) snprintf(digits + 8 * i, 9, "%08x", state[i]);
}
