// Giving every run of a program the same standard input.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_INPUT_H
#define RIFFLE_SUPERVISOR_PROGRAM_INPUT_H

#include "supervisor/process/target.h"

// Sets up the input of `program`, which is `target`'s, from riffle's own standard input: a file is
// read again, a pipe is read to its end first, and a terminal counts as empty. False after a
// complaint.
bool rf_take_standard_input(const rf_target *target, rf_whole_program *program);

#endif
