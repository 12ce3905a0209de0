#include "lib/stream/misuse.h"

#include <stdio.h>
#include <stdlib.h>

void rf_require(bool holds, const char *mistake) {
  if (holds) return;
  (void)fprintf(stderr, "riffle_stream: %s\n", mistake);
  abort();
}
