#include "supervisor/client/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "supervisor/console.h"

static const struct {
  const char *name;
  size_t offset;
  uint32_t min, max;
} numbers[] = {
    {"retries", offsetof(rf_client_settings, retries), 0, RF_CLIENT_MAX_ATTEMPTS - 1},
    {"max-attempts", offsetof(rf_client_settings, max_attempts), 1, RF_CLIENT_MAX_ATTEMPTS},
    {"stall-ms", offsetof(rf_client_settings, stall_ms), 0, RF_CLIENT_MAX_WAIT_MS},
    {"timeout-ms", offsetof(rf_client_settings, timeout_ms), 1, RF_CLIENT_MAX_WAIT_MS},
    {"may-wait-a-day", offsetof(rf_client_settings, may_wait_a_day), 0, 1},
    {"tls", offsetof(rf_client_settings, tls), 0, 1},
    {"repeats", offsetof(rf_client_settings, repeats), 1, 10000},
};

// A case's line loses the spaces at its ends, so a pattern is kept between slashes.
void rf_client_settings_write(const rf_client_settings *settings, rf_case *written) {
  char text[RF_MESSAGE_SIZE + 2];
  if (rf_is_for_driver(settings)) rf_case_set_option(written, "protocol", settings->protocol);
  for (size_t i = 0; i < RF_COUNT(numbers); i++) {
    const void *field = (const char *)settings + numbers[i].offset;
    snprintf(text, sizeof text, "%u", *(const uint32_t *)field);
    rf_case_set_option(written, numbers[i].name, text);
  }
  snprintf(text, sizeof text, "/%s/", settings->fail_on);
  if (settings->fail_on[0] != '\0') rf_case_set_option(written, "fail-on", text);
}

static bool read_numbers(rf_client_settings *settings, const rf_case *read, const char *path) {
  for (size_t i = 0; i < RF_COUNT(numbers); i++) {
    const char *text = rf_case_get_option(read, numbers[i].name);
    if (text == NULL) continue;
    char *end = NULL;
    unsigned long long value = strtoull(text, &end, 10);
    if (end == text || *end != '\0' || value < numbers[i].min || value > numbers[i].max) {
      rf_complain("%s: the option %s takes a whole number from %u to %u, not \"%s\"", path,
                  numbers[i].name, numbers[i].min, numbers[i].max, text);
      return false;
    }
    void *field = (char *)settings + numbers[i].offset;
    *(uint32_t *)field = (uint32_t)value;
  }
  return true;
}

bool rf_client_settings_read(rf_client_settings *settings, const rf_case *read, const char *path) {
  *settings = (rf_client_settings)RF_CLIENT_DEFAULTS;
  const char *protocol = rf_case_get_option(read, "protocol");
  if (protocol != NULL) RF_SET_TEXT(settings->protocol, protocol);
  const char *pattern = rf_case_get_option(read, "fail-on");
  if (pattern != NULL) {
    size_t length = strlen(pattern);
    if (length < 3 || pattern[0] != '/' || pattern[length - 1] != '/') {
      rf_complain("%s: the option fail-on takes a pattern between slashes", path);
      return false;
    }
    rf_copy_text(settings->fail_on, length - 1, pattern + 1);
  }
  return read_numbers(settings, read, path);
}
