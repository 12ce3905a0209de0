// Reading a file of the kernel's line by line, with no scheduling point and no allocation.
#ifndef RIFFLE_WORKER_PRELOAD_LINES_H
#define RIFFLE_WORKER_PRELOAD_LINES_H

#include <stddef.h>

typedef struct {
  int file;
  size_t taken, filled;
  char bytes[512];
  char line[4096];
} rf_lines;

// A file that cannot be read has no lines.
void rf_lines_open(rf_lines *lines, const char *path);
// The next line without its end, cut short if it is very long; or NULL after the last.
const char *rf_next_line(rf_lines *lines);
void rf_lines_close(rf_lines *lines);

#endif
