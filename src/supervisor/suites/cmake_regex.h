// CMake's regular expressions, which are nearly POSIX extended ones.
#ifndef RIFFLE_SUPERVISOR_SUITES_CMAKE_REGEX_H
#define RIFFLE_SUPERVISOR_SUITES_CMAKE_REGEX_H

#include <jansson.h>
#include <stdbool.h>

// One POSIX expression that matches where any in the array does, for the caller to free. NULL if
// there are none, or if one has no such form, and then `*is_sound` is cleared.
char *rf_posix_pattern(const json_t *expressions, bool *is_sound);
// Adds an alternative to a CMake expression, which may be NULL, that matches just this text.
void rf_add_exact_match(char **expression, const char *text);

#endif
