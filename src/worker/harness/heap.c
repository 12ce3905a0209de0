// It takes no lock and is not instrumented, so it adds no scheduling point and no ordering.
#include "worker/harness/heap.h"

#include <stdatomic.h>

enum { MAX_BLOCKS = 1000 };

static atomic_bool is_counting;
static _Atomic uint64_t total_bytes;
static atomic_size_t used;  // slots from here on have held no block
static struct {
  _Atomic(const void *) block;
  atomic_size_t size_bytes;
} slots[MAX_BLOCKS];

void rf_heap_count(bool is_on) {
  if (!is_on && !is_counting) return;
  for (size_t i = 0; i < used; i++) slots[i].block = NULL;
  used = 0;
  total_bytes = 0;
  is_counting = is_on;
}

uint64_t rf_heap_bytes(void) {
  return total_bytes;
}

void *rf_heap_add(void *block, size_t size_bytes) {
  if (!is_counting || block == NULL) return block;
  for (size_t i = 0; i < MAX_BLOCKS; i++) {
    const void *none = NULL;
    if (slots[i].block != NULL || !atomic_compare_exchange_strong(&slots[i].block, &none, block)) {
      continue;
    }
    for (size_t seen = used; seen <= i;) atomic_compare_exchange_weak(&used, &seen, i + 1);
    slots[i].size_bytes = size_bytes;
    total_bytes += size_bytes;
    break;
  }
  return block;
}

size_t rf_heap_remove(const void *block) {
  if (!is_counting || block == NULL) return 0;
  for (size_t i = 0; i < used; i++) {
    if (slots[i].block != block) continue;
    size_t size_bytes = slots[i].size_bytes;
    total_bytes -= size_bytes;
    slots[i].block = NULL;
    return size_bytes;
  }
  return 0;
}
