// An exploration's bounds as text, and saying exactly what it covered.
#ifndef RIFFLE_SUPERVISOR_SEARCH_EXPLORED_H
#define RIFFLE_SUPERVISOR_SEARCH_EXPLORED_H

#include "supervisor/options.h"
#include "supervisor/result.h"

// Adds "NAME=HIGH" or "NAME=LOW..HIGH". False if it is neither, or there is no room.
bool rf_bounds_add(rf_bounds *bounds, const char *text);
// Adds each of the words of `text`.
void rf_bounds_add_all(rf_bounds *bounds, const char *text);

bool rf_is_exhausted(const rf_result *result, const rf_bounds *bounds);
// Prints it, and adds it to the result's JSON. One that fell short leaves the result unjudged.
void rf_describe_exploration(rf_result *result, const rf_options *options);

#endif
