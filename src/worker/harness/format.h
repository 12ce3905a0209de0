// The small printf behind draw names and events. It runs many times in every run, so it is quick
// and calls nothing that a sanitizer intercepts.
#ifndef RIFFLE_WORKER_HARNESS_FORMAT_H
#define RIFFLE_WORKER_HARNESS_FORMAT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

// Knows %d, %i, %u (each with l, ll or z), %c, %s and %%, and gives up on the run at any other.
// Returns false if the text was cut short.
bool rf_quick_format(char *text, size_t size, const char *format, va_list arguments);

static inline bool rf_is_same_text(const char *one, const char *other) {
  while (*one == *other && *one != '\0') one++, other++;
  return *one == *other;
}

#endif
