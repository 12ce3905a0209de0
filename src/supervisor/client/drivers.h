// The drivers that riffle has an adapter for. drivers/ holds those, and the scripts that fetch and
// run them.
#ifndef RIFFLE_SUPERVISOR_CLIENT_DRIVERS_H
#define RIFFLE_SUPERVISOR_CLIENT_DRIVERS_H

#include "supervisor/console.h"

typedef struct {
  const char *name;
  const char *protocol;
  bool tls;
  const char *registry;  // "maven", "pip" or "npm"
  const char *package;
  const char *version;    // unless the user names one
  const char *adapter;    // a file in drivers/
  const char *mode;       // its argument, or NULL
  uint32_t max_attempts;  // if its own bound is over the default of --max-attempts; or 0
} rf_driver;

typedef struct {
  const rf_driver *driver;  // NULL for a command of the user's own
  char version[64];
} rf_driver_choice;

// Reads NAME or NAME@VERSION. It complains and returns false if that is bad.
bool rf_choose_driver(const char *text, rf_driver_choice *choice);
// Fetches it into the user's cache, unless it is there. Gives the command that runs its adapter,
// for rf_free_list; or complains and gives NULL.
char **rf_fetch_driver(const rf_driver_choice *choice);

#endif
