// What one machine instruction means for the way from one hook to the next.
#ifndef RIFFLE_WORKER_SCHED_MEMORY_INSTRUCTION_H
#define RIFFLE_WORKER_SCHED_MEMORY_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  RF_INSTRUCTION_LOST,  // it cannot be read, or a breakpoint hides it
  RF_INSTRUCTION_PLAIN,
  RF_INSTRUCTION_STORES,  // a plain move, to memory that other threads may read
  RF_INSTRUCTION_ORDERS,  // memory, or may
  RF_INSTRUCTION_CALL,
  RF_INSTRUCTION_JUMP,
  RF_INSTRUCTION_BRANCH,
  RF_INSTRUCTION_END,  // a return or a trap
} rf_instruction_effect;

typedef struct {
  rf_instruction_effect effect;
  uintptr_t next;
  uintptr_t target;  // or 0 if it can vary. That of a call is past the linker's stub
} rf_instruction;

// If not, all code may be foreign, and so nothing is ever stale.
bool rf_can_read_code(void);
rf_instruction rf_read_instruction(uintptr_t address);

#endif
