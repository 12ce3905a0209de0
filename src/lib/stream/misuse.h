// For a broken contract that no stream or future can report as an error.
#ifndef RIFFLE_LIB_STREAM_MISUSE_H
#define RIFFLE_LIB_STREAM_MISUSE_H

#include <stdbool.h>

// Unless `holds`, prints `mistake` on standard error and aborts.
void rf_require(bool holds, const char *mistake);

#endif
