// Choosing the instruction of a busy loop that is to yield. The innermost code is no good: it runs
// many times in a lap, and threads that are at work may share it.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_LOOP_SITE_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_LOOP_SITE_H

#include "worker/preload/traps/code.h"

// In the handler of a sample that found this thread at `code`. After enough of them it gives the
// outermost place at which its stacks differ, and that place's module; until then 0.
uintptr_t rf_sample_loop(unsigned thread, uintptr_t code, const rf_code **module);

#endif
