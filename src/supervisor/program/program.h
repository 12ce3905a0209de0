// A whole program as a target.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H
#define RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H

#include "supervisor/console.h"
#include "supervisor/process/target.h"

// Makes a target of the words after "--", and takes riffle's standard input for it. `*chosen` must
// be NULL, and the target lasts until the next call. It has complained unless it gives
// RF_EXIT_CLEAN.
rf_exit rf_choose_program(char *const *words, bool real_files, const rf_target **chosen);
rf_exit rf_choose_program_without_input(char *const *words, bool real_files,
                                        const rf_target **chosen);

#endif
