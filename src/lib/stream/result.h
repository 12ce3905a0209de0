#ifndef RIFFLE_LIB_STREAM_RESULT_H
#define RIFFLE_LIB_STREAM_RESULT_H

#include <riffle/stream.h>

// Takes a result that may have been filled in by hand. If its members disagree with its kind, it
// gives an error in its place, so that neither a failure nor a value can pass for the end.
rf_result rf_result_checked(rf_result result);

#endif
