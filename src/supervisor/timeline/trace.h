// A timeline as JSON, from which a page is drawn now or on another machine.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_TRACE_H
#define RIFFLE_SUPERVISOR_TIMELINE_TRACE_H

#include <jansson.h>

#include "supervisor/timeline/timeline.h"

// It has the short form's rows, and the last `most_folded` of the others.
//   threads  their names
//   rows     each with "thread", an index; "kind" and "text"; and if it has them "step", "time",
//            "line", "function", "about", and "source", an index
//   sources  as rf_source_of gives them
//   cut      whether rows were left out
json_t *rf_timeline_json(const rf_timeline *timeline, size_t most_folded);

#endif
