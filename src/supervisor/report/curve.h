// A target's distinct interleavings over all of its searches, laid end to end in time.
#ifndef RIFFLE_SUPERVISOR_REPORT_CURVE_H
#define RIFFLE_SUPERVISOR_REPORT_CURVE_H

#include <jansson.h>
#include <stdio.h>

// From the records under the target's "searches", sets its "interleavings"; and if it has any, its
// "growth", as pairs of seconds and a count, and whether it has run "dry".
void rf_trace_curve(json_t *target);
// Its growth as an SVG picture.
void rf_write_plot(const json_t *target, FILE *file);

#endif
