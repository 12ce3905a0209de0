// What `riffle client` and `riffle serve` share.
#ifndef RIFFLE_SUPERVISOR_CLI_CLIENT_H
#define RIFFLE_SUPERVISOR_CLI_CLIENT_H

#include "supervisor/cli/command.h"

// A duration of up to a day. It complains, naming `option`.
bool rf_parse_wait(const char *option, const char *text, uint32_t min_ms, uint32_t *wait_ms);

#endif
