#include "protocol/corruption.h"

#include <string.h>

#include "base/util.h"

bool rf_tells_of_corruption(const char *output) {
  static const char *const openings[] = {"*** ",
                                         "free(): ",
                                         "malloc(): ",
                                         "realloc(): ",
                                         "double free",
                                         "corrupted",
                                         "munmap_chunk(): ",
                                         "malloc_consolidate(): ",
                                         "Fatal glibc error: "};
  const char *line = output + strlen(output);
  while (line > output && line[-1] == '\n') line--;
  while (line > output && line[-1] != '\n') line--;
  for (size_t i = 0; i < RF_COUNT(openings); i++) {
    if (strncmp(line, openings[i], strlen(openings[i])) == 0) return !strstr(line, "out of memory");
  }
  return false;
}
