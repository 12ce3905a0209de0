// The system's random numbers, which in a run come from a seed that its case keeps.
#ifndef RIFFLE_WORKER_PRELOAD_ENTROPY_H
#define RIFFLE_WORKER_PRELOAD_ENTROPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

void rf_seed_entropy(uint32_t seed);
bool rf_has_used_entropy(void);
bool rf_is_random_device(const struct stat *status);
// Only a scheduled thread may call it.
void rf_fill_with_entropy(void *bytes, size_t size);
// A new descriptor, if a scheduled thread opens the file in which the kernel gives UUIDs; or -1.
int rf_open_uuid_file(const char *path);

#endif
