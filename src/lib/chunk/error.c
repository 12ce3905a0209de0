#include "lib/chunk/error.h"

#include <stdarg.h>
#include <stdio.h>

void rf_download_error_set(rf_download_error *error, rf_cause cause, const char *format, ...) {
  *error = (rf_download_error){.cause = cause};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}
