#include <string.h>

#include "server/state.h"

enum {
  DATABRICKS = RF_HAS_LINKS | RF_HAS_PAGES | RF_HAS_LZ4,
  WAREHOUSE = RF_HAS_LINKS | RF_HAS_ROWS | RF_HAS_SESSIONS,
};

const rf_protocol rf_protocols[] = {
    {"", DATABRICKS | RF_HAS_WIRE_SIZES, false, RF_STATEMENT_PATH, rf_answer_statement},
    {"databricks", DATABRICKS | WAREHOUSE | RF_HAS_WIRE_SIZES, false, "", rf_answer_databricks},
    {"databricks-thrift", DATABRICKS | WAREHOUSE, true, "", rf_answer_databricks_thrift},
    {"snowflake", WAREHOUSE | RF_HAS_GZIP | RF_HAS_TWO_FORMATS, false, "", rf_answer_snowflake},
    {"s3", RF_HAS_RANGES, false, "", rf_answer_s3},
    {0},
};

const rf_protocol *rf_protocol_named(const char *name) {
  for (const rf_protocol *each = rf_protocols; each->name != NULL; each++) {
    if (strcmp(each->name, name) == 0) return each;
  }
  return NULL;
}
