// Failures as one HTML page that needs no script and no other file.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_PAGE_H
#define RIFFLE_SUPERVISOR_TIMELINE_PAGE_H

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

#endif
