#ifndef RIFFLE_LIB_CHUNK_WORKER_H
#define RIFFLE_LIB_CHUNK_WORKER_H

#include "lib/chunk/shared.h"

// The body of a worker's thread: it claims chunks and downloads them until none is left.
void rf_download_work(rf_download *download);

#endif
