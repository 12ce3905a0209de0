// A client's run as evidence: a case, the log of its requests, and its error text.
#ifndef RIFFLE_SUPERVISOR_CLIENT_WITNESS_H
#define RIFFLE_SUPERVISOR_CLIENT_WITNESS_H

#include "supervisor/client/run.h"
#include "supervisor/evidence.h"

// Adds the run to those of one scenario: a witness for each new rule, and a failure to the rest.
void rf_client_testify(const rf_client_run *run, rf_evidence *evidence);
// Once they are all in; `repeats` is 0 for a first sighting. The rarer a failure, the more often
// its case asks to be repeated.
void rf_client_sign(const rf_client_settings *settings, uint32_t repeats, rf_evidence *evidence);

#endif
