// One report from the result folders of many searches. It is the JSON object that docs/nightly.md
// describes, and every other format is written from that.
#ifndef RIFFLE_SUPERVISOR_REPORT_REPORT_H
#define RIFFLE_SUPERVISOR_REPORT_REPORT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { RF_MAX_NIGHT_SHARDS = 1024 };

// NULL ends `folders`. With `partial`, a nightly job's other shards are not missed.
json_t *rf_merge_results(char *const *folders, bool partial);

void rf_write_junit(const json_t *report, FILE *file);
void rf_write_markdown(const json_t *report, FILE *file);
void rf_write_report_page(const json_t *report, FILE *file);

#endif
