#include "server/protocols/range.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// One that is too large to hold becomes the largest.
static bool take_number(const char **at, uint64_t *number) {
  size_t digits = strspn(*at, "0123456789");
  if (digits > 0) *number = strtoull(*at, NULL, 10);
  *at += digits;
  return digits > 0;
}

rf_range rf_range_read(const char *header, uint64_t size_bytes) {
  static const char unit[] = "bytes=";
  const rf_range whole = {200, 0, size_bytes};
  if (strncasecmp(header, unit, strlen(unit)) != 0) return whole;
  const char *at = header + strlen(unit);
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  bool has_first = take_number(&at, &first);
  if (*at++ != '-') return whole;
  bool has_last = take_number(&at, &last);
  if (*at != '\0' || !(has_first || has_last) || last < first) return whole;
  if (!has_first) {
    first = size_bytes - MIN(last, size_bytes);
    last = UINT64_MAX;
  }
  if (first >= size_bytes) return (rf_range){.status = 416};
  return (rf_range){206, first, MIN(last, size_bytes - 1) + 1};
}
