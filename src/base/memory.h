// Allocation for the tester itself, which has no way on without memory: it says so and exits 3.
#ifndef RIFFLE_BASE_MEMORY_H
#define RIFFLE_BASE_MEMORY_H

#include <stdlib.h>

#define RF_NEVER_NULL __attribute__((returns_nonnull))

// Zeroed, and never NULL, even for no items.
RF_NEVER_NULL void *rf_allocate(size_t count, size_t item_size);
RF_NEVER_NULL void *rf_duplicate(const void *items, size_t count, size_t item_size);
// Makes room for one more item in an array of `count` that has only ever grown through this.
RF_NEVER_NULL void *rf_grow(void *items, size_t count, size_t item_size);
RF_NEVER_NULL __attribute__((format(printf, 1, 2))) char *rf_format(const char *format, ...);

#endif
