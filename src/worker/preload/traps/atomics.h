// A point before an atomic instruction.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_ATOMICS_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_ATOMICS_H

#include "worker/preload/traps/trap.h"

// Gives the address that it works on. The trap is lifted at its `most_visits`th visit.
const void *rf_step_before_atomic(rf_trap *trap, const greg_t *registers, uint32_t most_visits);

#endif
