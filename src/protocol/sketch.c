#include "protocol/sketch.h"

#include <math.h>

void rf_sketch_merge(rf_sketch *into, const rf_sketch *other) {
  for (unsigned i = 0; i < RF_SKETCH_CELLS; i++) {
    if (other->cells[i] > into->cells[i]) into->cells[i] = other->cells[i];
  }
}

uint64_t rf_sketch_count(const rf_sketch *sketch) {
  const double cells = RF_SKETCH_CELLS;
  double sum = 0;
  unsigned empty = 0;
  for (unsigned i = 0; i < RF_SKETCH_CELLS; i++) {
    sum += ldexp(1, -sketch->cells[i]);
    if (sketch->cells[i] == 0) empty++;
  }
  double estimate = 0.7213 / (1 + 1.079 / cells) * cells * cells / sum;
  if (estimate <= 2.5 * cells && empty > 0) estimate = cells * log(cells / empty);
  return (uint64_t)llround(estimate);
}
