// The link thread, which alone talks to the API, and how workers get links from it.
#ifndef RIFFLE_LIB_CHUNK_LINKS_H
#define RIFFLE_LIB_CHUNK_LINKS_H

#include "lib/chunk/shared.h"

typedef enum rf_link_answer {
  RF_LINK_TAKEN,
  RF_LINK_FAILED,  // the link thread has failed the chunk
  RF_LINK_CLOSING,
} rf_link_answer;

// The body of the link thread.
void rf_links_serve(rf_download *download);

// Frees `link` and replaces it with the chunk's newest, waiting for the API if that one is stale.
rf_link_answer rf_links_take(rf_download *download, uint32_t index, rf_held_link *link);

bool rf_link_is_fresh(const rf_held_link *link);

#endif
