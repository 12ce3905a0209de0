#include <ctype.h>
#include <time.h>

#include "lib/chunk/http/manifest.h"

// strptime has no field for this, and strtod would go by the locale's decimal point.
static int read_fraction_ms(const char **text) {
  int ms = 0;
  if (**text != '.') return 0;
  for (int weight = 100; isdigit((unsigned char)*++*text); weight /= 10) {
    ms += weight * (**text - '0');
  }
  return ms;
}

bool rf_parse_timestamp(const char *text, int64_t *ms) {
  struct tm parts = {0}, zone = {0};
  text = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
  if (!text) return false;
  int fraction_ms = read_fraction_ms(&text);
  text = strptime(text, "%z", &zone);
  if (!text || *text) return false;
  *ms = ((int64_t)timegm(&parts) - zone.tm_gmtoff) * 1000 + fraction_ms;
  return true;
}
