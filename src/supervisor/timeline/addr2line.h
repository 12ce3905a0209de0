// Places from binutils' addr2line, which comes with gcc, for a machine that has no LLVM.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_ADDR2LINE_H
#define RIFFLE_SUPERVISOR_TIMELINE_ADDR2LINE_H

#include <stdio.h>

#include "supervisor/timeline/sections.h"

// Starts a program that answers on the stream it gives, or gives NULL.
typedef FILE *rf_start_answerer(char *const *words);

// For each inlined frame, innermost first, a function and then "path:line:0", as llvm-symbolizer
// says them. Free the list with rf_free_list. It is NULL if there is no answer.
char **rf_addr2line(rf_start_answerer *start, const rf_module *module, uintptr_t offset);

#endif
