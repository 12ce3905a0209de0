// A small seeded generator and a hash, both the same on every machine.
#ifndef RIFFLE_BASE_RANDOM_H
#define RIFFLE_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
  uint64_t state;
} rf_random;

// SplitMix64's finaliser: every input bit reaches every output bit.
static inline uint64_t rf_scramble(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31);
}

static inline uint64_t rf_hash_number(uint64_t hash, uint64_t number) {
  return rf_scramble(hash + 0x9e3779b97f4a7c15U + number * 0xd1342543de82ef95U);
}

// FNV-1a, continued from `hash`.
static inline uint64_t rf_hash_text(uint64_t hash, const char *text) {
  for (; *text != '\0'; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
  return hash;
}

static inline uint64_t rf_random_next(rf_random *random) {
  random->state += 0x9e3779b97f4a7c15U;
  return rf_scramble(random->state);
}

// From 0 to `bound` - 1.
static inline uint32_t rf_random_below(rf_random *random, uint32_t bound) {
  return (uint32_t)(((rf_random_next(random) >> 32) * bound) >> 32);
}

#endif
