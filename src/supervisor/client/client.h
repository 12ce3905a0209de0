// Any download client against the fault server. Without libmicrohttpd or liblz4, each of these says
// what is missing and gives RF_EXIT_UNJUDGED.
#ifndef RIFFLE_SUPERVISOR_CLIENT_CLIENT_H
#define RIFFLE_SUPERVISOR_CLIENT_CLIENT_H

#include <string.h>

#include "supervisor/client/settings.h"
#include "supervisor/console.h"
#include "supervisor/options.h"

// `riffle client`. With `options->jobs` 0, it goes by the number of CPUs.
rf_exit rf_client_search(char *const *command, const rf_client_settings *settings,
                         const rf_options *options);

static inline bool rf_is_client_case(const rf_case *read) {
  return strcmp(read->target, RF_CLIENT_TARGET) == 0;
}

// `riffle replay` and `riffle shrink`, of such a case. They refuse a NULL command.
rf_exit rf_client_replay(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options);
// A smaller case is saved as STEM.case.
rf_exit rf_client_shrink(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options, const char *stem);

// `riffle serve`. With neither a seed nor a case, it has no faults.
typedef struct {
  rf_client_settings settings;
  bool seeded;
  const rf_case *read;  // or NULL
  const char *chunks;   // a folder of files to serve, or NULL
} rf_serving;

rf_exit rf_serve_alone(const rf_serving *serving, const rf_options *options);

#endif
