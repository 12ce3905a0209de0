// What is new since the night before.
#ifndef RIFFLE_SUPERVISOR_REPORT_CHANGES_H
#define RIFFLE_SUPERVISOR_REPORT_CHANGES_H

#include <jansson.h>
#include <stdbool.h>

// Sets the report's "before" and "changes", and each finding's "first_seen" and "appeared".
// `previous` may be NULL or anything. It returns false if that is no report to compare with; unless
// `is_asked`, only a nightly job's is one.
bool rf_compare_nights(json_t *report, const json_t *previous, bool is_asked);

// An object whose "lines" say the changes, and whose "since" names the night before; or NULL.
json_t *rf_describe_changes(const json_t *report);

#endif
