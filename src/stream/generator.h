#ifndef RIFFLE_STREAM_GENERATOR_H
#define RIFFLE_STREAM_GENERATOR_H

#include <riffle/stream.h>

// The generator in a value that rf_result_generator made, or NULL for any other value.
rf_generator *rf_value_generator(rf_value value);

#endif
