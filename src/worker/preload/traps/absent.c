// For a build with no disassembler.
#include "worker/preload/traps/traps.h"

void rf_traps_set_up(void) {}

void rf_trap_inline_calls(void) {}

void rf_trap_atomics(void) {}
