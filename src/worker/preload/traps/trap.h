// One trap. Any thread may hit it, scheduled or not, and so may a forked child.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_TRAP_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_TRAP_H

#include <ucontext.h>

#include "worker/preload/traps/code.h"

typedef struct rf_trap rf_trap;

// It is called on a scheduled thread, with the registers from before the instruction. It gives true
// if it has done that instruction's work itself.
typedef bool rf_trap_handler(rf_trap *trap, greg_t *registers);

struct rf_trap {
  uintptr_t address;
  rf_trap_handler *handle;
  const uint8_t *copy;  // of the instruction, and then a jump back
  uint32_t visits;
  uint8_t length, first_byte;
  bool is_shared;  // for a survey to set
};

// Before any thread is made, since none may block the signal that traps give.
void rf_trap_set_up(void);
// It does nothing where code cannot be written.
void rf_set_trap(rf_code *module, uintptr_t address, rf_trap_handler *handle);
// A thread that is in its handler still goes on rightly.
void rf_lift_trap(const rf_trap *trap);
// The byte at this address, or the one that a trap has replaced.
uint8_t rf_byte_under_trap(uintptr_t address);

// The place that a trace gives for it, which like a return address is past its start.
static inline const void *rf_site_of(const rf_trap *trap) {
  return (const void *)(trap->address + 1);
}

#endif
