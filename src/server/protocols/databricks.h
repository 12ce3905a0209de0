// What Databricks' two protocols share.
#ifndef RIFFLE_SERVER_PROTOCOLS_DATABRICKS_H
#define RIFFLE_SERVER_PROTOCOLS_DATABRICKS_H

#include "server/state.h"

// What the service says of the column in an Arrow schema.
extern const char *const rf_spark_metadata[];

// Telemetry, feature flags and discovery.
bool rf_is_databricks_aside(const rf_call *call);
bool rf_answer_databricks_aside(rf_call *call);

#endif
