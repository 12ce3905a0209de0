// Showing a finding: its message, timeline and sanitizer's report, as text, in JSON and on a page.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SHOW_H
#define RIFFLE_SUPERVISOR_SEARCH_SHOW_H

#include "supervisor/options.h"
#include "supervisor/process/child.h"
#include "supervisor/result.h"

typedef struct {
  const char *target;
  const char *origin;  // it goes in brackets after the rule
  const char *note;    // or NULL
  // The finding in the child's last run, which was traced or ran free. Both are NULL if none did.
  const rf_child *child;
  const rf_finding *finding;
} rf_showing;

// Prints it, and adds `timeline` and `place` to its JSON.
void rf_show(const rf_showing *showing, const rf_options *options, rf_reported *reported);

// Prints indented lines of at most 100 columns, broken at spaces.
void rf_say_wrapped(const char *text);

#endif
