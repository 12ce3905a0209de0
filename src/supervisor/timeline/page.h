// Failures as one HTML page that needs no script and no other file.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_PAGE_H
#define RIFFLE_SUPERVISOR_TIMELINE_PAGE_H

#include <jansson.h>

#include "supervisor/timeline/timeline.h"

#define RF_PAGE_OPENING "<!DOCTYPE html>"

typedef struct {
  const char *target;
  const char *rule;
  const char *origin;
  const char *message;
  const char *note;             // or NULL
  const char *report;           // a sanitizer's, or NULL
  const rf_timeline *timeline;  // or NULL
} rf_page_failure;

void rf_page_begin(FILE *file);
void rf_page_add(FILE *file, const rf_page_failure *failure);
void rf_page_end(FILE *file, const char *summary);

// For another page: the style that it needs, and what rf_timeline_json gave as a table in which
// each source line opens to its code. `trace` may come from a file, and be anything.
extern const char rf_timeline_style[];
void rf_page_add_trace(FILE *file, const json_t *trace);

#endif
