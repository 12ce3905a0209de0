// riffle-fetch's standard output. Part of a CSV file looks like a whole one, so what has been
// written to a regular file can be taken back.
#ifndef RIFFLE_LIB_CHUNK_HTTP_OUTPUT_H
#define RIFFLE_LIB_CHUNK_HTTP_OUTPUT_H

#include <riffle/transport.h>

bool rf_output_write(const void *bytes, size_t size_bytes, rf_download_error *error);

// From now on rf_output_withdraw works, and SIGINT, SIGTERM and SIGHUP call it before they kill.
// Call it on the thread that writes.
void rf_output_make_provisional(void);

// Cuts the file back to its old length, unless someone else has written to it meanwhile.
void rf_output_withdraw(void);
void rf_output_keep(void);

#endif
