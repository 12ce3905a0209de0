// Making a report, saving it in every format, and telling the terminal.
#ifndef RIFFLE_SUPERVISOR_REPORT_PUBLISH_H
#define RIFFLE_SUPERVISOR_REPORT_PUBLISH_H

#include "supervisor/console.h"
#include "supervisor/report/report.h"

typedef struct {
  const char *out;
  const char *previous;  // the night before's report.json; if NULL, any that `out` has
  bool is_partial;
  bool json;
} rf_publishing;

// NULL ends `folders`. It gives the report's verdict as an exit status.
rf_exit rf_publish_report(char *const *folders, const rf_publishing *settings);
// Removes what people and dashboards read. report.json stays, for the next report to compare with.
void rf_withdraw_report(const char *out);

#endif
