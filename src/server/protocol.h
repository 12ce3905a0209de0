// The protocols that the server speaks. All share its storage and its faults.
#ifndef RIFFLE_SERVER_PROTOCOL_H
#define RIFFLE_SERVER_PROTOCOL_H

#include "server/plan.h"

struct rf_call;

typedef struct {
  const char *name;
  uint32_t traits;  // RF_HAS_*
  bool needs_tls;
  const char *url_path;  // what follows the port in RIFFLE_URL
  // Answers a request to the API's port. False ends the connection.
  bool (*answer)(struct rf_call *call);
} rf_protocol;

// Ended by one with no name. The first, named "", is riffle's own contract: a finished statement
// of the Databricks API, whose chunks the command prints as they are.
extern const rf_protocol rf_protocols[];

// NULL if there is none.
const rf_protocol *rf_protocol_named(const char *name);

static inline bool rf_protocol_has(const rf_protocol *protocol, uint32_t traits) {
  return (protocol->traits & traits) != 0;
}

#endif
