// Arrow IPC messages for a single column of 64-bit ids. Neither Debian nor conda-forge packages
// a small library that writes them, and Arrow's own is larger than all of riffle.
#ifndef RIFFLE_SERVER_ARROW_WRITER_H
#define RIFFLE_SERVER_ARROW_WRITER_H

#include <stdint.h>
#include <stdio.h>

// The column's metadata is keys and values in turn, ended by NULL: a few short ones.
void rf_arrow_write_schema(FILE *to, const char *const *metadata);
// The ids from `first` on.
void rf_arrow_write_batch(FILE *to, uint64_t first, uint64_t count);
void rf_arrow_write_end(FILE *to);

#endif
