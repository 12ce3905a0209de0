#ifndef RIFFLE_RUN_IDENTITY_H
#define RIFFLE_RUN_IDENTITY_H

#include "case/job.h"

// Lists the loaded modules and hashes their build ids.
void rf_identify_process(rf_identity *identity);

#endif
