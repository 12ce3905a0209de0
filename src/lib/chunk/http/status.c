#include "lib/chunk/http/status.h"

#include <stdio.h>
#include <string.h>

#include "lib/chunk/error.h"

// With the state, the code and the downloader's own words, this much fits in an error.
enum { QUOTED_BYTES = 170 };

const char *rf_printable_constant(const char *word) {
  size_t length = word ? strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") : 0;
  return length > 0 && length < 40 && word[length] == '\0' ? word : "unknown";
}

static bool is_gap(char c) {
  return (unsigned char)c <= ' ' || c == 0x7f;
}

static bool holds(const char *word, size_t length, const char *part) {
  return part && *part && memmem(word, length, part, strlen(part));
}

// Puts the words on one line, each after a space, as far as whole ones fit.
static void quote(char line[QUOTED_BYTES], const char *text, const char *token) {
  static const char hidden[] = "[hidden]", more[] = " ...";
  char *end = line;
  for (size_t length; *text; text += length ? length : 1) {
    for (length = 0; !is_gap(text[length]);) length++;
    if (length == 0) continue;
    bool secret = holds(text, length, "://") || holds(text, length, token);
    size_t shown = secret ? strlen(hidden) : length;
    if ((size_t)(end - line) + 1 + shown + sizeof more > QUOTED_BYTES) {
      end = mempcpy(end, more, strlen(more));
      break;
    }
    *end++ = ' ';
    end = mempcpy(end, secret ? hidden : text, shown);
  }
  *end = '\0';
}

static void describe_failure(const char *state, const json_t *cause, const char *token,
                             rf_download_error *error) {
  const char *code = json_string_value(json_object_get(cause, "error_code"));
  const char *message = json_string_value(json_object_get(cause, "message"));
  if (!code && !message) {
    rf_download_error_set(error, RF_CAUSE_REJECTED, "the statement's state is %s, not SUCCEEDED",
                          state);
    return;
  }
  char line[QUOTED_BYTES];
  quote(line, message ? message : "", token);
  rf_download_error_set(error, RF_CAUSE_REJECTED, "the statement %s: %s%s%s", state,
                        rf_printable_constant(code), *line ? ":" : "", line);
}

bool rf_check_status(const json_t *status, const char *token, rf_download_error *error) {
  const char *state = json_string_value(json_object_get(status, "state"));
  if (!state) {
    rf_download_error_set(error, RF_CAUSE_CORRUPT, "the API's reply has no valid status");
  } else if (strcmp(state, "SUCCEEDED") == 0) {
    return true;
  } else if (strcmp(state, "PENDING") == 0 || strcmp(state, "RUNNING") == 0) {
    rf_download_error_set(error, RF_CAUSE_PENDING, "the statement is still %s", state);
  } else {
    describe_failure(rf_printable_constant(state), json_object_get(status, "error"), token, error);
  }
  return false;
}
