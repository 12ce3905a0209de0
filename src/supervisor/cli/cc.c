// riffle cc
#include "supervisor/cli/command.h"
#include "supervisor/program/compile.h"

static rf_exit run(rf_arguments *arguments) {
  return rf_become_compiler(false, arguments->operands, arguments->operand_count);
}

const rf_command rf_cc_command = {
    .name = "cc",
    .operands = "ARGUMENTS...",
    .details = RF_COMPILER_HELP,
    .summary = "compile C with preemption at atomics and memory accesses",
    .run = run};
