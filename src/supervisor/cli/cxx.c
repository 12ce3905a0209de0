// riffle c++
#include "supervisor/cli/command.h"
#include "supervisor/program/compile.h"

static rf_exit run(rf_arguments *arguments) {
  return rf_become_compiler(true, arguments->operands, arguments->operand_count);
}

const rf_command rf_cxx_command = {
    .name = "c++",
    .operands = "ARGUMENTS...",
    .details = RF_COMPILER_HELP,
    .summary = "compile C++ with preemption at atomics and memory accesses",
    .run = run};
