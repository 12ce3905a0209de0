// Reading a file of the kernel's line by line, with no scheduling point and no allocation.
#ifndef RIFFLE_WORKER_PRELOAD_LINES_H
#define RIFFLE_WORKER_PRELOAD_LINES_H

#include <stddef.h>

typedef struct {
  int file;
  size_t taken, filled;
  char bytes[512];
  char line[4096];
} rf_line_reader;

// A file that cannot be read has no lines.
void rf_open_lines(rf_line_reader *lines, const char *path);
// The next line without its end, cut short if it is very long; or NULL after the last.
const char *rf_next_line(rf_line_reader *lines);
void rf_close_lines(rf_line_reader *lines);

#endif
