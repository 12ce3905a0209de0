// What stands in for the rest of this folder when the server's libraries are missing.
#include "supervisor/client/client.h"

// The build names the very ones.
#ifndef RIFFLE_MISSING
#define RIFFLE_MISSING "libmicrohttpd and liblz4"
#endif

static rf_exit say_what_is_missing(void) {
  rf_complain("this build has no fault server, which needs " RIFFLE_MISSING
              ": install the development files, then configure and build again");
  return RF_EXIT_UNJUDGED;
}

rf_exit rf_client_search(char *const *command, const rf_client_settings *settings,
                         const rf_options *options) {
  (void)command, (void)settings, (void)options;
  return say_what_is_missing();
}

rf_exit rf_client_replay(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options) {
  (void)path, (void)read, (void)command, (void)options;
  return say_what_is_missing();
}

rf_exit rf_client_shrink(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options, const char *stem) {
  (void)stem;
  return rf_client_replay(path, read, command, options);
}

rf_exit rf_serve_alone(const rf_serving *serving, const rf_options *options) {
  (void)serving, (void)options;
  return say_what_is_missing();
}
