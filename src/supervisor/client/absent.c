// What stands in for the rest of this folder when the server's libraries are missing.
#include "supervisor/client/client.h"

// The build names the very ones.
#ifndef RIFFLE_MISSING
#define RIFFLE_MISSING "libmicrohttpd, liblz4, libgnutls and libz"
#endif

static rf_exit say_what_is_missing(void) {
  rf_complain("this build has no fault server, which needs " RIFFLE_MISSING
              ": install the development files, then configure and build again");
  return RF_EXIT_UNJUDGED;
}

rf_exit rf_open_client(const rf_client_subject *subject, const rf_client_settings *settings,
                       const rf_filter *filter, uint32_t jobs, rf_executor **opened) {
  (void)subject, (void)settings, (void)filter, (void)jobs, (void)opened;
  return say_what_is_missing();
}

rf_exit rf_check_client_filter(const rf_filter *filter, const rf_client_settings *settings) {
  (void)filter, (void)settings;
  return say_what_is_missing();
}

rf_exit rf_serve(const rf_serving *serving, const rf_budget *budget, bool json) {
  (void)serving, (void)budget, (void)json;
  return say_what_is_missing();
}
