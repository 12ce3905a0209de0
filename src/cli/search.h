// What `fuzz`, `stress` and `run` share: choosing the targets and sharing the time among them.
#ifndef RIFFLE_CLI_SEARCH_H
#define RIFFLE_CLI_SEARCH_H

#include "cli/command.h"

rf_exit rf_search_targets(rf_arguments *arguments, rf_job_kind kind);

// A misspelt rule would make a search that can find nothing, so on riffle's own targets, which have
// no rules but the built-in ones, it is refused. Complains and returns false.
bool rf_check_filter(const rf_filter *filter, const rf_target *target);

#endif
