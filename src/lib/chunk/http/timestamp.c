#include <time.h>

#include "lib/chunk/http/manifest.h"

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// Reads exactly `width` digits up to `max`, and then `separator` unless that is 0.
static bool read_field(const char **text, int width, int max, char separator, int *value) {
  *value = 0;
  for (int i = 0; i < width; i++, ++*text) {
    if (!is_digit(**text)) return false;
    *value = *value * 10 + (**text - '0');
  }
  return *value <= max && (!separator || *(*text)++ == separator);
}

static int read_fraction_ms(const char **text) {
  int ms = 0;
  if (**text != '.') return 0;
  for (int weight = 100; is_digit(*++*text); weight /= 10) ms += weight * (**text - '0');
  return ms;
}

static bool read_zone(const char *text, int *east_minutes) {
  char sign = *text++;
  int hours = 0, minutes = 0;
  bool numeric = (sign == '+' || sign == '-') && read_field(&text, 2, 23, ':', &hours) &&
                 read_field(&text, 2, 59, 0, &minutes);
  *east_minutes = (sign == '-' ? -1 : 1) * (hours * 60 + minutes);
  return (numeric || sign == 'Z') && *text == '\0';
}

bool rf_parse_timestamp(const char *text, int64_t *ms) {
  struct tm t = {0};
  if (!read_field(&text, 4, 9999, '-', &t.tm_year) || !read_field(&text, 2, 12, '-', &t.tm_mon) ||
      !read_field(&text, 2, 31, 'T', &t.tm_mday) || !read_field(&text, 2, 23, ':', &t.tm_hour) ||
      !read_field(&text, 2, 59, ':', &t.tm_min) || !read_field(&text, 2, 60, 0, &t.tm_sec)) {
    return false;
  }
  int fraction_ms = read_fraction_ms(&text);
  int east_minutes;
  if (t.tm_mon == 0 || t.tm_mday == 0 || !read_zone(text, &east_minutes)) return false;
  t.tm_year -= 1900;
  t.tm_mon -= 1;
  *ms = ((int64_t)timegm(&t) - (int64_t)east_minutes * 60) * 1000 + fraction_ms;
  return true;
}
