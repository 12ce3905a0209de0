// Making a failing scenario as small as it will go.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SHRINK_H
#define RIFFLE_SUPERVISOR_CLIENT_SHRINK_H

#include "supervisor/client/crew.h"

// `repeats` has a visit that broke `rule`. If a smaller scenario breaks it too, they become the
// repeats of the smallest, and it returns true. It tries no more after `time_s`, or if that is
// negative, after two minutes.
bool rf_shrink_scene(const rf_client *client, const char *rule, double time_s, rf_repeats *repeats);

#endif
