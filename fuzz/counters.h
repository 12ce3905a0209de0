// A second reader of the coverage counters, so that libFuzzer need not see a run with nothing new.
#ifndef RIFFLE_FUZZ_COUNTERS_H
#define RIFFLE_FUZZ_COUNTERS_H

#include <stdbool.h>

// Clears the executable's counters. True if one stood in a range where no earlier call found it.
bool rf_counters_take_news(void);

#endif
