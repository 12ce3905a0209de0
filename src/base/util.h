// Small macros and text helpers that every layer needs.
#ifndef RIFFLE_BASE_UTIL_H
#define RIFFLE_BASE_UTIL_H

#include <stddef.h>
#include <stdint.h>

#define RF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Before a return whose call must leave no frame. Without the attribute, -O2 does the same.
#if __has_attribute(musttail)
#define RF_TAIL_CALL __attribute__((musttail))
#else
#define RF_TAIL_CALL
#endif

// Copies as much as fits and always ends the text. It calls nothing that a sanitizer intercepts.
static inline void rf_copy_text(char *to, size_t size, const char *from) {
  size_t length = 0;
  for (; length + 1 < size && from[length] != '\0'; length++) to[length] = from[length];
  to[length] = '\0';
}

#define RF_SET_TEXT(array, from) rf_copy_text(array, sizeof(array), from)

// A last line counts even without its newline.
static inline uint64_t rf_count_lines(const uint8_t *bytes, size_t size_bytes) {
  uint64_t count = size_bytes > 0 && bytes[size_bytes - 1] != '\n';
  for (size_t i = 0; i < size_bytes; i++) count += bytes[i] == '\n';
  return count;
}

#endif
