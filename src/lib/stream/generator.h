#ifndef RIFFLE_LIB_STREAM_GENERATOR_H
#define RIFFLE_LIB_STREAM_GENERATOR_H

#include <riffle/stream.h>

// The generator in a value that rf_result_generator made, or NULL for any other value.
rf_generator *rf_value_generator(rf_value value);

// Whether this is the callback of rf_generator_close_and_wait.
bool rf_close_is_awaited(void (*closed)(void *argument));

#endif
