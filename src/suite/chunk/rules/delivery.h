// Judges what the consumer reads: `data-wrong`, `data-truncated`, `needless-failure` and the three
// rules about errors.
#ifndef RIFFLE_SUITE_CHUNK_RULES_DELIVERY_H
#define RIFFLE_SUITE_CHUNK_RULES_DELIVERY_H

#include <riffle/download.h>

#include "suite/chunk/rules/attempts.h"

// Set the first four fields, and leave the rest as zeros.
typedef struct rf_delivery {
  const rf_truth *truth;
  const rf_attempts *attempts;
  bool fails_in_order;
  bool quotes_cause;
  bool closing;    // the consumer has begun to close
  bool starved;    // an allocation or a thread creation has failed
  uint32_t chunk;  // with `offset`, where the next byte lies
  uint32_t offset;
  uint32_t empty_reads;
  bool wrong;
  bool ended;
  bool failed;
} rf_delivery;

// `data` counts for RF_READ_CHUNK, and `error` for RF_READ_ERROR.
void rf_delivery_note(rf_delivery *delivery, rf_read read, const rf_chunk_data *data,
                      const rf_download_error *error);

// The first chunk that has bytes still to come, or the number of chunks.
uint32_t rf_delivery_next_chunk(const rf_delivery *delivery);

#endif
