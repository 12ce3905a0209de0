// What `fuzz`, `stress` and `run` share: choosing the targets and sharing the time among them.
#ifndef RIFFLE_SUPERVISOR_CLI_SEARCH_H
#define RIFFLE_SUPERVISOR_CLI_SEARCH_H

#include "supervisor/cli/command.h"

rf_exit rf_search_targets(rf_arguments *arguments, rf_job_kind kind);

// Makes the --out folder, or complains and returns false.
bool rf_prepare_out(const rf_options *options);

#endif
