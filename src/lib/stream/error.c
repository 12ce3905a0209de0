#include "lib/stream/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rf_error {
  atomic_size_t references;
  bool is_static;
  int code;
  rf_error *cause;
  const char *message;
};

rf_error *rf_error_no_memory(void) {
  static rf_error error = {.is_static = true, .code = ENOMEM, .message = "out of memory"};
  return &error;
}

rf_error *rf_error_closed(void) {
  static rf_error error = {.is_static = true, .code = ECANCELED, .message = "closed early"};
  return &error;
}

rf_error *rf_error_cancelled(void) {
  static rf_error error = {.is_static = true, .code = ECANCELED, .message = "cancelled"};
  return &error;
}

rf_error *rf_error_missing(void) {
  static rf_error error = {
      .is_static = true, .code = EINVAL, .message = "a failure was reported with a NULL error"};
  return &error;
}

rf_error *rf_error_taken(void) {
  static rf_error error = {
      .is_static = true, .code = EINVAL, .message = "the future's result has already been taken"};
  return &error;
}

// The message lies in the same block: "text", or "text: the cause's message".
__attribute__((format(printf, 3, 0))) static rf_error *create(int code, rf_error *cause,
                                                              const char *format, va_list values) {
  va_list copy;
  va_copy(copy, values);
  int measured = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  size_t length = measured < 0 ? 0 : (size_t)measured;
  size_t size = length + 1 + (cause ? strlen(": ") + strlen(cause->message) : 0);
  rf_error *error = calloc(1, sizeof *error + size);
  if (!error) return NULL;

  char *message = (char *)(error + 1);
  (void)vsnprintf(message, length + 1, format, values);
  if (cause) (void)snprintf(message + length, size - length, ": %s", cause->message);
  *error = (rf_error){.references = 1, .code = code, .cause = cause, .message = message};
  return error;
}

rf_error *rf_error_new(int code, const char *format, ...) {
  va_list values;
  va_start(values, format);
  rf_error *error = create(code, NULL, format, values);
  va_end(values);
  return error ? error : rf_error_no_memory();
}

rf_error *rf_error_wrap(rf_error *cause, const char *format, ...) {
  if (!cause) cause = rf_error_missing();
  va_list values;
  va_start(values, format);
  rf_error *error = create(cause->code, cause, format, values);
  va_end(values);
  return error ? error : cause;
}

int rf_error_code(const rf_error *error) {
  return error->code;
}

const char *rf_error_message(const rf_error *error) {
  return error->message;
}

const rf_error *rf_error_cause(const rf_error *error) {
  return error->cause;
}

rf_error *rf_error_acquire(rf_error *error) {
  if (!error->is_static) atomic_fetch_add_explicit(&error->references, 1, memory_order_relaxed);
  return error;
}

void rf_error_release(rf_error *error) {
  while (error && !error->is_static && atomic_fetch_sub(&error->references, 1) == 1) {
    rf_error *cause = error->cause;
    free(error);
    error = cause;
  }
}
