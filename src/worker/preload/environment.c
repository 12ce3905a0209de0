#include "worker/preload/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/preload.h"
#include "worker/harness/harness.h"

#define PRELOAD "LD_PRELOAD"

// The start of the variable, with riffle's own libraries.
static const char *own_preload;
static size_t own_length;

// By hand, since a program such as bash has a getenv and unsetenv of its own.
static char **find_variable(char **all, const char *name) {
  size_t length = strlen(name);
  for (char **each = all; *each != NULL; each++) {
    if (strncmp(*each, name, length) == 0 && (*each)[length] == '=') return each;
  }
  return NULL;
}

static char *take_variable(char **all, const char *name) {
  char **slot = find_variable(all, name);
  char *taken = slot != NULL ? *slot : NULL;
  for (; slot != NULL && *slot != NULL; slot++) slot[0] = slot[1];
  return taken;
}

static const char *value_of(const char *variable) {
  return variable != NULL ? strchr(variable, '=') + 1 : "";
}

bool rf_is_meant_as_worker(void) {
  return environ != NULL && find_variable(environ, RF_WORKER_VARIABLE) != NULL;
}

void rf_restore_environment(void) {
  take_variable(environ, RF_WORKER_VARIABLE);
  char *users = take_variable(environ, RF_SAVED_PREFIX PRELOAD);
  char **preload = find_variable(environ, PRELOAD);
  if (preload == NULL) return;
  own_preload = *preload;
  own_length = strlen(own_preload) - strlen(value_of(users));
  if (users != NULL) {
    *preload = users + strlen(RF_SAVED_PREFIX);
  } else {
    take_variable(environ, PRELOAD);
  }
}

static char *joined(const char *start, size_t length, const char *rest) {
  char *text = NULL;
  if (asprintf(&text, "%.*s%s", (int)length, start, rest) < 0) rf_give_up("out of memory");
  return text;
}

char **rf_worker_environment(char *const *given) {
  enum { MOST_ADDED = 3 };
  size_t count = 0;
  while (given != NULL && given[count] != NULL) count++;
  char **all = calloc(count + MOST_ADDED + 1, sizeof *all);
  if (all == NULL) rf_give_up("out of memory");
  for (size_t i = 0; i < count; i++) all[i] = given[i];
  const char *users = take_variable(all, PRELOAD);
  char **end = all + count - (users != NULL);
  *end++ = RF_WORKER_VARIABLE "=1";
  *end++ = joined(own_preload, own_length, value_of(users));
  if (users != NULL) *end = joined(RF_SAVED_PREFIX, strlen(RF_SAVED_PREFIX), users);
  return all;
}
