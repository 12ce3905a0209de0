// The atomic instructions that a search has seen threads share, in a program that nobody rebuilt.
#ifndef RIFFLE_PROTOCOL_ATOMICS_H
#define RIFFLE_PROTOCOL_ATOMICS_H

#include <stdint.h>

enum { RF_MAX_ATOMICS = 4096, RF_CODE_NAME_SIZE = 20 };

typedef struct {
  char module[RF_CODE_NAME_SIZE];
  uint32_t offset;
  uint32_t visits;  // in the run that found it, up to a limit
  uint32_t group;   // the same for those that were seen on one address
} rf_atomic_site;

typedef struct {
  uint64_t surveyed_at;  // runs
  uint32_t count;
  rf_atomic_site items[RF_MAX_ATOMICS];
} rf_atomics;

#endif
