// Counts the heap that a subject holds, for scenarios that bound it. It sees the calls to malloc,
// calloc, realloc and free that the linker wraps: those of code linked into the target.
#ifndef RIFFLE_WORKER_HARNESS_HEAP_H
#define RIFFLE_WORKER_HARNESS_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts from 0, or stops. Call it while no other thread allocates. Each run begins stopped.
void rf_heap_count(bool is_on);
// Requested sizes, so every build agrees. Blocks past the first thousand held are left out.
uint64_t rf_heap_bytes(void);

// Counts a new block, unless it is NULL, and returns it.
void *rf_heap_add(void *block, size_t size_bytes);
// For a block that is freed or changes hands. Gives its size, or 0 if it was not counted.
size_t rf_heap_remove(const void *block);

#endif
