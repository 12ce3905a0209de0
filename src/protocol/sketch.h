// Counts distinct values in fixed memory, to about 1.6% (HyperLogLog). Sketches merge exactly.
#ifndef RIFFLE_PROTOCOL_SKETCH_H
#define RIFFLE_PROTOCOL_SKETCH_H

#include <stdint.h>

enum { RF_SKETCH_BITS = 12, RF_SKETCH_CELLS = 1 << RF_SKETCH_BITS };

typedef struct {
  uint8_t cells[RF_SKETCH_CELLS];
} rf_sketch;

// `hash` must be well mixed.
static inline void rf_sketch_add(rf_sketch *sketch, uint64_t hash) {
  uint8_t *cell = &sketch->cells[hash >> (64 - RF_SKETCH_BITS)];
  uint8_t rank = (uint8_t)(__builtin_ctzll(hash | (uint64_t)1 << (64 - RF_SKETCH_BITS)) + 1);
  if (rank > *cell) *cell = rank;
}

void rf_sketch_merge(rf_sketch *into, const rf_sketch *other);
uint64_t rf_sketch_count(const rf_sketch *sketch);

#endif
