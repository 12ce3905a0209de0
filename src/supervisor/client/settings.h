// What `riffle client` asks of a command. A case keeps these, so that a replay asks the same.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SETTINGS_H
#define RIFFLE_SUPERVISOR_CLIENT_SETTINGS_H

#include "protocol/case.h"

#define RF_CLIENT_TARGET "client"

enum { RF_CLIENT_MAX_ATTEMPTS = 10000, RF_CLIENT_MAX_WAIT_MS = 24 * 60 * 60 * 1000 };

typedef struct {
  uint32_t retries;
  uint32_t max_attempts;
  uint32_t stall_ms;
  uint32_t timeout_ms;
  uint32_t repeats;             // of one scenario, to tell how often it fails
  uint32_t may_wait_a_day;      // 1 if obeying such a Retry-After is no hang; 0 in older cases
  uint32_t tls;                 // 1 or 0
  char protocol[RF_NAME_SIZE];  // empty for riffle's own contract
  bool close_early;
  bool fetch_again;
  bool decoded_sizes;
  char fail_on[RF_MESSAGE_SIZE];  // empty for none
} rf_client_settings;

#define RF_CLIENT_DEFAULTS \
  {.retries = 2, .max_attempts = 20, .stall_ms = 2000, .timeout_ms = 30000, .repeats = 5}

static inline bool rf_is_for_driver(const rf_client_settings *settings) {
  return settings->protocol[0] != '\0';
}

void rf_client_settings_write(const rf_client_settings *settings, rf_case *written);
// It complains and returns false if a value is bad.
bool rf_client_settings_read(rf_client_settings *settings, const rf_case *read, const char *path);

#endif
