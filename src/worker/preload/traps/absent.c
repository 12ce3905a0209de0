// For a build with no disassembler.
#include "worker/preload/traps/loops.h"
#include "worker/preload/traps/traps.h"

void rf_traps_set_up(void) {}

void rf_trap_inline_calls(void) {}

void rf_trap_atomics(void) {}

void rf_prepare_loops(const rf_run_plan *plan) {
  (void)plan;
}

bool rf_loops_have_changed(int status) {
  (void)status;
  return false;
}

void rf_trap_loops(void) {}

void rf_suspect_loop(const void *code, double busy_s) {
  (void)code, (void)busy_s;
}
