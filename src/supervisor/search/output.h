// Where findings go, and how much is done for them.
#ifndef RIFFLE_SUPERVISOR_SEARCH_OUTPUT_H
#define RIFFLE_SUPERVISOR_SEARCH_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct rf_journal rf_journal;

typedef struct {
  const char *folder;
  bool json;
  bool no_shrink;       // and no timeline, nor search for a schedule
  bool count_only;      // for benchmarks: a finding is neither confirmed, saved nor shown
  FILE *page;           // failures go here too, as HTML; or NULL
  rf_journal *journal;  // or NULL
} rf_output;

#endif
