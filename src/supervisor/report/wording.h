// What the formats say alike. The caller frees each text, and escapes it.
#ifndef RIFFLE_SUPERVISOR_REPORT_WORDING_H
#define RIFFLE_SUPERVISOR_REPORT_WORDING_H

#include <jansson.h>
#include <stdbool.h>

// "merge: error-lost at merge.c:149"
char *rf_finding_title(const json_t *group);
// "New", "Known", or "Seen before" if it is not known and the night before had it too.
const char *rf_finding_standing(const json_t *group);
// How often it was seen, and by which search.
char *rf_finding_origin(const json_t *group);
// The message, the timeline and any sanitizer's report.
char *rf_finding_account(const json_t *group);

typedef struct {
  const char *heading;
  const char *key;
} rf_column;

// The tables of a report, each ended by an empty column.
extern const rf_column rf_target_columns[], rf_shard_columns[], rf_search_columns[];
extern const rf_column rf_diverged_columns[];
extern const char rf_diverged_words[];
char *rf_cell_text(const json_t *row, const rf_column *column);
// The first column, that of interleavings, and those in which a row under `key` has something other
// than 0.
rf_column *rf_used_columns(const json_t *owner, const char *key, const rf_column *all);
char *rf_with_commas(long long count);

// An object whose "targets" are the report's, with the red first and the skipped last, by name.
json_t *rf_targets_by_urgency(const json_t *report);
// The same for its "findings", with the new first and the known last.
json_t *rf_findings_by_urgency(const json_t *report);

#endif
