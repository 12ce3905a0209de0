// The user's --check command, for the fork server.
#ifndef RIFFLE_WORKER_PRELOAD_CHECK_H
#define RIFFLE_WORKER_PRELOAD_CHECK_H

#include "protocol/record.h"

// Runs it among the last run's files, with `output` as its standard input. If it fails, `why` is a
// clause that says how.
bool rf_check_fails(int output, char why[RF_MESSAGE_SIZE]);

#endif
