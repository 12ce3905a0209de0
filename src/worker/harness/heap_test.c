#include "worker/harness/heap.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(heap, .timeout = 60);

Test(heap, it_follows_each_allocator_and_ignores_older_blocks) {
  void *older = malloc(7);
  rf_heap_count(true);
  void *grown = realloc(NULL, 10), *zeroed = calloc(3, 100), *plain = malloc(4000);
  uint64_t at_first = rf_heap_bytes();
  void *moved = realloc(grown, 50000);
  free(older);
  free(zeroed);
  uint64_t later = rf_heap_bytes();
  rf_heap_remove(plain);
  free(plain);
  free(moved != NULL ? moved : grown);
  uint64_t at_last = rf_heap_bytes();
  rf_heap_count(false);
  cr_expect(at_first == 4310 && later == 54000 && at_last == 0);
}

Test(heap, too_many_blocks_are_undercounted_and_a_new_count_starts_from_nothing) {
  static char blocks[3000];
  rf_heap_count(true);
  for (size_t i = 0; i < sizeof blocks; i++) rf_heap_add(&blocks[i], 1);
  uint64_t full = rf_heap_bytes();
  rf_heap_count(true);
  bool is_empty = rf_heap_bytes() == 0 && rf_heap_remove(blocks) == 0;
  rf_heap_count(false);
  cr_expect(full == 1000 && is_empty);
}
