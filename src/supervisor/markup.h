// Writing XML and HTML.
#ifndef RIFFLE_SUPERVISOR_MARKUP_H
#define RIFFLE_SUPERVISOR_MARKUP_H

#include <stdio.h>

// Writes `markup`, with each '@' replaced by the next argument: a string, which stays text, in
// an attribute too.
void rf_write_markup(FILE *file, const char *markup, ...);

#endif
