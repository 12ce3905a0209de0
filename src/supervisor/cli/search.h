// What `fuzz`, `stress` and `run` share: choosing the targets.
#ifndef RIFFLE_SUPERVISOR_CLI_SEARCH_H
#define RIFFLE_SUPERVISOR_CLI_SEARCH_H

#include "supervisor/cli/command.h"

rf_exit rf_search_targets(rf_arguments *arguments, rf_job_kind kind);

#endif
