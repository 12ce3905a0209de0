#include "worker/harness/format.h"

#include <stdint.h>

#include "worker/harness/harness.h"

typedef struct {
  char *next;
  char *last;
  bool whole;
} output;

static void put(output *out, char character) {
  if (out->next < out->last) {
    *out->next++ = character;
  } else {
    out->whole = false;
  }
}

static void put_text(output *out, const char *text) {
  for (text = text != NULL ? text : "(null)"; *text != '\0'; text++) put(out, *text);
}

static void put_unsigned(output *out, uint64_t number) {
  if (number >= 10) put_unsigned(out, number / 10);
  put(out, (char)('0' + number % 10));
}

static void put_signed(output *out, int64_t number) {
  if (number < 0) put(out, '-');
  put_unsigned(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

bool rf_quick_format(char *text, size_t size, const char *format, va_list arguments) {
  output out = {.next = text, .last = text + size - 1, .whole = true};
  for (const char *at = format; *at != '\0'; at++) {
    if (*at != '%') {
      put(&out, *at);
      continue;
    }
    bool wide = false;
    for (at++; *at == 'l' || *at == 'z'; at++) wide = true;
    if (*at == 'd' || *at == 'i') {
      put_signed(&out, wide ? va_arg(arguments, long) : va_arg(arguments, int));
    } else if (*at == 'u') {
      put_unsigned(&out, wide ? va_arg(arguments, unsigned long) : va_arg(arguments, unsigned));
    } else if (*at == 's') {
      put_text(&out, va_arg(arguments, const char *));
    } else if (*at == 'c' || *at == '%') {
      put(&out, (char)(*at == 'c' ? va_arg(arguments, int) : '%'));
    } else {
      rf_give_up("\"%s\" has a conversion that names and events do not take", format);
    }
  }
  *out.next = '\0';
  return out.whole;
}
