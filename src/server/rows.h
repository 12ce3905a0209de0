// A chunk of ids, in the form that a driver and the server have agreed on.
#ifndef RIFFLE_SERVER_ROWS_H
#define RIFFLE_SERVER_ROWS_H

#include "server/body.h"

typedef enum { RF_UNPACKED, RF_IN_LZ4, RF_IN_GZIP } rf_packing;

typedef struct {
  // The column's metadata in an Arrow stream. With NULL, rows are JSON arrays joined by commas.
  const char *const *arrow_metadata;
  rf_packing packing;
} rf_form;

typedef struct {
  uint64_t first, count;
  uint32_t batches;  // or fewer, since none is empty
} rf_rows;

// Damage always shows in the count of rows, a checksum or the syntax.
rf_body rf_rows_body(rf_rows rows, rf_form form, rf_fault_kind fault);

#endif
