// Folders of libFuzzer's inputs. Only a file named for its own SHA-1 is ever copied or pruned, so a
// case or a seed that a person wrote is left alone. On failure, errno says why.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_INPUTS_H
#define RIFFLE_SUPERVISOR_NIGHTLY_INPUTS_H

#include <jansson.h>

#include "supervisor/process/target.h"

// A set of them is an object whose keys are their names. A folder that is not there has none.
json_t *rf_inputs_in(const char *folder);
// Copies those of `names` that `to` lacks. Each appears whole or not at all.
bool rf_copy_inputs(const json_t *names, const char *from, const char *to);
// Removes those of `weighed` that are not in `kept`.
void rf_prune_inputs(const json_t *weighed, const json_t *kept, const char *folder);

// Those of `names` that libFuzzer's merge needs, and any that fail; or all, if the time runs out.
// If the merge cannot be made, it complains and gives NULL.
json_t *rf_minimise_inputs(const rf_target *target, const json_t *names, const char *folder,
                           double time_s);

// Copies the inputs of every target in a result folder to CARRIED/TARGET.
bool rf_gather_inputs(const char *results, const char *carried);

#endif
