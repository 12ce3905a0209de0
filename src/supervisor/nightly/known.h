// The file of known findings.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_KNOWN_H
#define RIFFLE_SUPERVISOR_NIGHTLY_KNOWN_H

#include <jansson.h>

// An array of {target, rule, subject}; or it complains, with the line, and gives NULL.
json_t *rf_read_known(const char *path);

#endif
