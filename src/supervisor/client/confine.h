// Keeping a driver to loopback, since drivers send telemetry and probe for cloud metadata.
#ifndef RIFFLE_SUPERVISOR_CLIENT_CONFINE_H
#define RIFFLE_SUPERVISOR_CLIENT_CONFINE_H

#include <stdbool.h>

// Gains the right to make network namespaces, as an ordinary user may in a user namespace. The
// process must have one thread. False if the system does not allow it, and errno says why.
bool rf_confinement_prepare(void);
// Moves the calling thread, and all that it then starts, to a new network with only loopback.
bool rf_confine_thread(void);

#endif
