// A place in the subject's code.
#ifndef RIFFLE_PROTOCOL_PLACE_H
#define RIFFLE_PROTOCOL_PLACE_H

#include <stdbool.h>

enum { RF_PLACE_TEXT_SIZE = 72 };

typedef struct {
  // "merge.c:141"; or without debug information "xz+0x1f30"; or empty if it is not known.
  char line[RF_PLACE_TEXT_SIZE];
  char function[RF_PLACE_TEXT_SIZE];  // or empty
} rf_place;

// Within one build. A place that is not known agrees with any.
bool rf_places_agree(const rf_place *one, const rf_place *other);

// The first "path.c:12" in a message: its line goes in `place`, and the text after it is returned.
// NULL if there is none.
const char *rf_place_in_message(const char *message, rf_place *place);

#endif
