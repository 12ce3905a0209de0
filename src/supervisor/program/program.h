// A whole program as a target.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H
#define RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H

#include "supervisor/console.h"
#include "supervisor/options.h"

// Makes a target of the words after "--", takes riffle's standard input for it, and sets
// `options->target` and the back end. The target lasts until the next call. It has complained if
// the result is not RF_EXIT_CLEAN.
rf_exit rf_choose_program(char *const *words, rf_options *options);
rf_exit rf_choose_program_without_input(char *const *words, rf_options *options);

// Tries a few more schedules, and says so if `rule` is broken on all of them.
void rf_note_constant_failure(const rf_target *target, const char *rule);

#endif
