// Joins our stream library to the subject interface.
#ifndef RIFFLE_SUITE_STREAM_ADAPTERS_BRIDGE_H
#define RIFFLE_SUITE_STREAM_ADAPTERS_BRIDGE_H

#include <riffle/stream.h>
#include <riffle/subject.h>

// An injected fault strikes once. It is meant for the library, so the bridge just asks again.
void *rf_bridge_allocate(size_t size);

rf_generator *rf_bridge_source(rf_source *source);
// An rf_map_function that calls rf_item_map.
rf_future *rf_bridge_map(void *context, rf_value value);

rf_item rf_bridge_item(const rf_result *result);

#endif
