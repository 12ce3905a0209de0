// Just enough of Arrow's IPC stream format to fill in a manifest's row counts.
#ifndef RIFFLE_SERVE_ARROW_H
#define RIFFLE_SERVE_ARROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool rf_looks_like_arrow(const uint8_t *bytes, size_t size_bytes);
// False if the stream is cut short or damaged. Any bytes are safe.
bool rf_count_arrow_rows(const uint8_t *bytes, size_t size_bytes, uint64_t *row_count);

#endif
