// The code around a place, for a page to show. A place has only its file's name, so the symbolizer
// says here where each file is.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_SOURCES_H
#define RIFFLE_SUPERVISOR_TIMELINE_SOURCES_H

#include <jansson.h>

#include "protocol/place.h"

// `location` is "path:line", as the debug information of the file `module` has it.
void rf_note_source(const rf_place *place, const char *location, const char *module);

// {"file", "line", "first", "lines", "changed"}: some lines on each side, the number of the first,
// and whether the file is newer than the binary. NULL if it cannot be read, or if two files could
// be meant.
json_t *rf_source_of(const rf_place *place);

#endif
