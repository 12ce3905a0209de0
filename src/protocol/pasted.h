// Undoing what editors, mail and issue trackers do to a case, and keeping its line numbers.
#ifndef RIFFLE_PROTOCOL_PASTED_H
#define RIFFLE_PROTOCOL_PASTED_H

#include <stdbool.h>
#include <stddef.h>

#define RF_CASE_MAGIC "riffle-case"

typedef struct {
  char *text;  // all of it, to free
  char *rest;
  unsigned number;       // of the last line given
  unsigned binary_line;  // the first with a zero byte, or 0
} rf_lines;

// Takes UTF-8 or UTF-16, and any line ends.
rf_lines rf_lines_open(const void *bytes, size_t size);
// The next line that is neither blank nor a comment, less its indentation and quote marks; or NULL.
char *rf_lines_next(rf_lines *lines);

bool rf_is_fence(const char *line);
bool rf_is_opening(const char *line);

#endif
