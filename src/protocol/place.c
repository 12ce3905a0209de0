#include "protocol/place.h"

#include <stdio.h>
#include <string.h>

bool rf_places_agree(const rf_place *one, const rf_place *other) {
  return one->line[0] == '\0' || other->line[0] == '\0' || strcasecmp(one->line, other->line) == 0;
}

const char *rf_place_in_message(const char *message, rf_place *place) {
  for (const char *colon = message; (colon = strchr(colon, ':')) != NULL; colon++) {
    const char *name = colon;
    while (name > message && strchr(" /:", name[-1]) == NULL) name--;
    const char *end = colon + 1 + strspn(colon + 1, "0123456789");
    if (end == colon + 1 || *end != ':' || memchr(name, '.', (size_t)(colon - name)) == NULL) {
      continue;
    }
    snprintf(place->line, sizeof place->line, "%.*s", (int)(end - name), name);
    return end;
  }
  return NULL;
}
