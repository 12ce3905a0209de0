#include "supervisor/report/markup.h"

#include <stdarg.h>

#include "supervisor/timeline/page.h"

void rf_write_markup(FILE *file, const char *markup, ...) {
  va_list texts;
  va_start(texts, markup);
  for (; *markup != '\0'; markup++) {
    if (*markup == '@') {
      rf_write_escaped(file, va_arg(texts, const char *));
    } else {
      fputc(*markup, file);
    }
  }
  va_end(texts);
}
