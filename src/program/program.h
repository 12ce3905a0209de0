// A whole program as a target.
#ifndef RIFFLE_PROGRAM_PROGRAM_H
#define RIFFLE_PROGRAM_PROGRAM_H

#include "drive/console.h"
#include "drive/options.h"

// Makes a target of the words after "--", takes riffle's standard input for it, and sets
// `options->target` and the back end. It complains if the result is not RF_EXIT_CLEAN. Call it
// once.
rf_exit rf_choose_program(char *const *words, rf_options *options);

#endif
