// Any download client against the fault server. Without the server's libraries, each of these says
// what is missing and gives RF_EXIT_UNJUDGED.
#ifndef RIFFLE_SUPERVISOR_CLIENT_CLIENT_H
#define RIFFLE_SUPERVISOR_CLIENT_CLIENT_H

#include <string.h>

#include "supervisor/client/drivers.h"
#include "supervisor/client/settings.h"
#include "supervisor/executor.h"

static inline bool rf_is_client_case(const rf_case *read) {
  return strcmp(read->target, RF_CLIENT_TARGET) == 0;
}

// One or the other.
typedef struct {
  char *const *command;
  rf_driver_choice driver;
} rf_client_subject;

// The subject as an executor. With `jobs` 0, it goes by the number of CPUs. It has complained
// unless it gives RF_EXIT_CLEAN.
rf_exit rf_open_client(const rf_client_subject *subject, const rf_client_settings *settings,
                       const rf_filter *filter, uint32_t jobs, rf_executor **opened);
// Refuses an --only with which a search could find nothing.
rf_exit rf_check_client_filter(const rf_filter *filter, const rf_client_settings *settings);

// `riffle serve`. With neither a seed nor a case, it has no faults.
typedef struct {
  rf_client_settings settings;
  bool seeded;
  const rf_case *read;  // or NULL
  const char *chunks;   // a folder of files to serve, or NULL
} rf_serving;

rf_exit rf_serve(const rf_serving *serving, const rf_budget *budget, bool json);

#endif
