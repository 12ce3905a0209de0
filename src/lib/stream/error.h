// Errors that need no memory, for paths that must not fail.
#ifndef RIFFLE_LIB_STREAM_ERROR_H
#define RIFFLE_LIB_STREAM_ERROR_H

#include <riffle/stream.h>

rf_error *rf_error_no_memory(void);
rf_error *rf_error_closed(void);
rf_error *rf_error_cancelled(void);
rf_error *rf_error_missing(void);
rf_error *rf_error_taken(void);

#endif
