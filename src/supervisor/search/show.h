// Showing a finding: its message, timeline and report, as text, in JSON and on a page.
#ifndef RIFFLE_SUPERVISOR_SEARCH_SHOW_H
#define RIFFLE_SUPERVISOR_SEARCH_SHOW_H

#include "supervisor/evidence.h"
#include "supervisor/outcome.h"
#include "supervisor/search/output.h"

// Prints it, and adds its account to its JSON. `origin` goes in brackets after the rule, and
// `note`, which may be NULL, after the message.
void rf_show(const rf_witness *witness, const char *origin, const char *note,
             const rf_output *output, rf_reported *reported);

// Prints indented lines of at most 100 columns, broken at spaces. `text` may be NULL.
void rf_say_wrapped(const char *text);

#endif
