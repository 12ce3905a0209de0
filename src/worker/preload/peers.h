// Whether a descriptor or a piece of memory connects the program with another process.
#ifndef RIFFLE_WORKER_PRELOAD_PEERS_H
#define RIFFLE_WORKER_PRELOAD_PEERS_H

#include <stdbool.h>

// Its other end is known to be elsewhere.
bool rf_leads_outside(int file);
// That, or anyone could come to it, as to a socket that listens on the network.
bool rf_may_lead_outside(int file);

typedef enum { RF_PRIVATE_MEMORY, RF_SHARED_WITH_CHILDREN, RF_SHARED_BY_NAME } rf_sharing;

rf_sharing rf_sharing_of(const void *address);

#endif
