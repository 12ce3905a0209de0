// An exploration's bounds as text, and saying exactly what it covered.
#ifndef RIFFLE_SUPERVISOR_PROCESS_EXPLORED_H
#define RIFFLE_SUPERVISOR_PROCESS_EXPLORED_H

#include "supervisor/outcome.h"
#include "supervisor/process/settings.h"

// Adds "NAME=HIGH" or "NAME=LOW..HIGH". False if it is neither, or there is no room.
bool rf_bounds_add(rf_bounds *bounds, const char *text);
// Adds each of the words of `text`.
void rf_bounds_add_all(rf_bounds *bounds, const char *text);

bool rf_is_exhausted(const rf_outcome *outcome, const rf_bounds *bounds);
// Prints it, and adds it to the outcome's JSON. One that fell short leaves the outcome unjudged. It
// refuses a typed range that matched no draw.
rf_exit rf_describe_exploration(rf_outcome *outcome, const rf_worker_settings *settings);

#endif
