// Telling a reader what became of each test. A result is the object that --json prints.
#ifndef RIFFLE_SUPERVISOR_SUITES_ROWS_H
#define RIFFLE_SUPERVISOR_SUITES_ROWS_H

#include <jansson.h>

#include "supervisor/console.h"

typedef enum {
  RF_ROW_PASSED,
  RF_ROW_FAILED,
  RF_ROW_SKIPPED,
  RF_ROW_BROKEN,  // it fails natively
  RF_ROW_UNJUDGED,
  RF_ROW_KINDS
} rf_test_row_kind;

rf_test_row_kind rf_row_kind_of(const json_t *result);
size_t rf_count_rows(const json_t *results, rf_test_row_kind kind);

// Nothing, if it was judged.
void rf_say_why_unjudged(const json_t *result);
// A row for each, and the totals. Gives the command's status, and complains if none was searched.
rf_exit rf_say_rows(const json_t *results);

#endif
