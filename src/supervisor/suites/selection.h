// Which of the tests to search.
#ifndef RIFFLE_SUPERVISOR_SUITES_SELECTION_H
#define RIFFLE_SUPERVISOR_SUITES_SELECTION_H

#include "base/memory.h"
#include "supervisor/suites/suite.h"

// A pattern is a test's very name; or else has `*` or `?` and covers a whole name; or else is a
// part of one.
typedef struct {
  rf_words wanted;  // none for all
  rf_words unwanted;
  uint32_t shard, shards;  // from 1; both 0 for no sharding
} rf_selection;

// Reads "I/N".
bool rf_parse_shard(const char *text, rf_selection *selection);
// The first of the wanted patterns that no test matches, or NULL.
const char *rf_idle_pattern(const rf_selection *selection, const rf_tests *tests);
// Drops the rest.
void rf_select_tests(const rf_selection *selection, rf_tests *tests);

#endif
