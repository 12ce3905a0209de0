#include "supervisor/suites/cmake_regex.h"

#include <regex.h>
#include <string.h>

#include "base/memory.h"

static const char special[] = "^$.[]()*+?{}|\\";

// A ']' that comes first is a member.
static size_t length_of_set(const char *set) {
  size_t length = 1 + (set[1] == '^');
  length += set[length] == ']';
  length += strcspn(set + length, "]");
  return length + (set[length] == ']');
}

// In CMake braces are plain, and so is any character after a backslash.
static void translate(const char *expression, char **pattern) {
  for (const char *at = expression; *at != '\0';) {
    size_t length = *at == '[' ? length_of_set(at) : 1;
    bool is_escaped = *at == '\\' && at[1] != '\0';
    at += is_escaped;
    bool needs_escape = strchr(is_escaped ? special : "{}", *at) != NULL;
    rf_append(pattern, "%s%.*s", needs_escape ? "\\" : "", (int)length, at);
    at += length;
  }
}

static bool compiles(const char *pattern) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
  regfree(&compiled);
  return true;
}

char *rf_posix_pattern(const json_t *expressions, bool *is_sound) {
  char *pattern = NULL;
  for (size_t i = 0; i < json_array_size(expressions); i++) {
    const char *expression = json_string_value(json_array_get(expressions, i));
    rf_append(&pattern, "%s(", i > 0 ? "|" : "");
    translate(expression != NULL ? expression : "", &pattern);
    rf_append(&pattern, ")");
  }
  if (pattern == NULL || compiles(pattern)) return pattern;
  free(pattern);
  *is_sound = false;
  return NULL;
}

void rf_add_exact_match(char **expression, const char *text) {
  rf_append(expression, "%s^", *expression != NULL ? "|" : "");
  for (; *text != '\0'; text++) {
    rf_append(expression, "%s%c", strchr(special, *text) != NULL ? "\\" : "", *text);
  }
  rf_append(expression, "$");
}
