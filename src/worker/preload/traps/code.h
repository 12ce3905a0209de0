// The program's machine code. Functions are found by their unwind tables, which stripping keeps.
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_CODE_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_CODE_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>

#include "protocol/atomics.h"

typedef struct {
  char name[RF_CODE_NAME_SIZE];  // fit for a draw's; others may have it too
  uintptr_t base, begin, end;
  const uint8_t *unwind_index;
  bool is_writable;  // by now
} rf_code;

// In the order of loading. It leaves out the C library, the loader, the unwinder, sanitizers and
// riffle: their locks are real, so no thread may be stopped inside them.
size_t rf_list_code(rf_code **modules);

typedef enum {
  RF_PLAIN,
  RF_ATOMIC,
  RF_SYSTEM_CALL,
  RF_COUNTER_READ,
  RF_SPIN_HINT
} rf_instruction_kind;

typedef struct {
  uintptr_t begin, end;
} rf_function;

uint32_t rf_count_functions(const rf_code *module);
// These give an empty one if there is none.
rf_function rf_nth_function(const rf_code *module, uint32_t index);
rf_function rf_function_at(const rf_code *module, uintptr_t address);

typedef void rf_instruction_visitor(rf_code *module, uintptr_t address, rf_instruction_kind kind,
                                    void *context);
// All but the plain ones. None is visited if the function does not decode, as it may hold data.
void rf_each_instruction(rf_code *module, rf_function function, rf_instruction_visitor *visit,
                         void *context);

// Whether a plain instruction starts here that does the same from a copy, as no jump does.
bool rf_is_movable(const rf_code *module, uintptr_t address);

typedef struct {
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
} rf_decoded;

// One that was visited, as it was before any trap.
void rf_decode(uintptr_t address, size_t length, rf_decoded *decoded);
size_t rf_instruction_length(const rf_code *module, uintptr_t address);

#endif
