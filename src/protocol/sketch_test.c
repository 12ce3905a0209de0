#include "protocol/sketch.h"

#include <criterion/criterion.h>

#include "base/random.h"

TestSuite(sketch, .timeout = 300);

static rf_sketch sketch_of(uint64_t first, uint64_t end) {
  rf_sketch sketch = {0};
  for (uint64_t i = first; i < end; i++) rf_sketch_add(&sketch, rf_hash_number(1, i));
  return sketch;
}

Test(sketch, counts_to_within_five_percent) {
  for (uint64_t count = 0; count < 2000000; count = count * 5 + 1) {
    rf_sketch sketch = sketch_of(0, count);
    uint64_t estimate = rf_sketch_count(&sketch);
    cr_assert(estimate >= count - count / 20 && estimate <= count + count / 20, "%lu", count);
  }
}

Test(sketch, merging_counts_shared_values_once) {
  rf_sketch merged = sketch_of(0, 60000);
  rf_sketch other = sketch_of(40000, 100000);
  rf_sketch whole = sketch_of(0, 100000);
  rf_sketch_merge(&merged, &other);
  cr_assert_arr_eq(merged.cells, whole.cells, sizeof whole.cells);
}
