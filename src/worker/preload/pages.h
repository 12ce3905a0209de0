#ifndef RIFFLE_WORKER_PRELOAD_PAGES_H
#define RIFFLE_WORKER_PRELOAD_PAGES_H

// Has every child of this process start with the loaded code already mapped. It is only for speed.
void rf_keep_code_mapped(void);

#endif
