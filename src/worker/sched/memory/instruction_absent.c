// For a build with no decoder.
#include "worker/sched/memory/instruction.h"

bool rf_can_read_code(void) {
  return false;
}

rf_instruction rf_read_instruction(uintptr_t address) {
  return (rf_instruction){.effect = RF_INSTRUCTION_LOST, .next = address};
}
