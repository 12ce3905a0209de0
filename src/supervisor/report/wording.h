// What the formats say alike. The caller frees each text, and escapes it.
#ifndef RIFFLE_SUPERVISOR_REPORT_WORDING_H
#define RIFFLE_SUPERVISOR_REPORT_WORDING_H

#include <jansson.h>

// "merge: error-lost at merge.c:149"
char *rf_finding_title(const json_t *group);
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

#endif
