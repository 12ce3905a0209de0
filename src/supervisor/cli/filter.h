// Refusing an --only or --ignore with which a search could find nothing, and so would pass.
#ifndef RIFFLE_SUPERVISOR_CLI_FILTER_H
#define RIFFLE_SUPERVISOR_CLI_FILTER_H

#include "supervisor/options.h"

// riffle's own targets have no rules but the built-in ones, so there a misspelt rule is refused.
// So it is with a NULL `target`. Complains and returns false.
bool rf_check_filter(const rf_filter *filter, const rf_target *target);

// rf_check_filter, and that some sanitizer of the search can show a wanted rule.
bool rf_check_search(const rf_options *options, const rf_target *target);

#endif
