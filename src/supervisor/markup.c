#include "supervisor/markup.h"

#include <stdarg.h>
#include <string.h>

static void write_escaped(FILE *file, const char *text) {
  for (; *text != '\0'; text++) {
    if (strchr("<>&\"'", *text) != NULL) {
      fprintf(file, "&#%d;", *text);
    } else {
      fputc(*text, file);
    }
  }
}

void rf_write_markup(FILE *file, const char *markup, ...) {
  va_list texts;
  va_start(texts, markup);
  for (; *markup != '\0'; markup++) {
    if (*markup == '@') {
      write_escaped(file, va_arg(texts, const char *));
    } else {
      fputc(*markup, file);
    }
  }
  va_end(texts);
}
