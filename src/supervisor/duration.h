// A duration as people write it.
#ifndef RIFFLE_SUPERVISOR_DURATION_H
#define RIFFLE_SUPERVISOR_DURATION_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

// "90", "1.5s", "200ms", "10m" or "2h".
static inline bool rf_parse_duration(const char *text, double *seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  size_t digits = strspn(text, "0123456789.");
  char *end = NULL;
  double number = strtod(text, &end);
  for (size_t i = 0; i < RF_COUNT(units) && digits > 0 && end == text + digits; i++) {
    *seconds = number * units[i].seconds;
    if (strcmp(end, units[i].name) == 0 && *seconds < 1e9) return true;
  }
  return false;
}

#endif
