#ifndef RIFFLE_FUZZ_MUTATOR_H
#define RIFFLE_FUZZ_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

// As LLVMFuzzerCustomMutator. One seed gives another input after each run.
size_t rf_mutate(uint8_t *input, size_t size, size_t max_size, unsigned seed);

#endif
