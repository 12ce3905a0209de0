// The private folder of one run, or of `riffle serve`. It holds the authority's certificate, and
// is a driver's TMPDIR.
#ifndef RIFFLE_SUPERVISOR_CLIENT_RUN_FOLDER_H
#define RIFFLE_SUPERVISOR_CLIENT_RUN_FOLDER_H

#include "server/authority.h"

#define RF_CA_FILE "/riffle-ca.pem"

// Gives its full path, for the caller to free; or NULL and errno. `authority` may be NULL.
char *rf_run_folder_make(const rf_authority *authority);

#endif
