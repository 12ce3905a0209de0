#include "base/memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static void *or_exit(void *memory) {
  if (memory != NULL) return memory;
  fputs("riffle: out of memory\n", stderr);
  _exit(3);
}

void *rf_allocate(size_t count, size_t item_size) {
  return or_exit(calloc(count > 0 ? count : 1, item_size));
}

void *rf_duplicate(const void *items, size_t count, size_t item_size) {
  void *copy = rf_allocate(count, item_size);
  if (count > 0) memcpy(copy, items, count * item_size);
  return copy;
}

void *rf_grow(void *items, size_t count, size_t item_size) {
  bool is_full = (count & (count - 1)) == 0;  // capacities are powers of two
  if (items != NULL && !is_full) return items;
  return or_exit(reallocarray(items, count > 0 ? 2 * count : 1, item_size));
}

char *rf_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return or_exit(length < 0 ? NULL : text);
}

void rf_append(char **text, const char *format, ...) {
  rf_capture longer;
  fputs(*text != NULL ? *text : "", rf_capture_begin(&longer));
  va_list arguments;
  va_start(arguments, format);
  vfprintf(longer.file, format, arguments);
  va_end(arguments);
  free(*text);
  *text = rf_capture_end(&longer);
}

void rf_words_add(rf_words *words, char *word) {
  words->items = rf_grow(words->items, words->count + 1, sizeof word);
  words->items[words->count++] = word;
  words->items[words->count] = NULL;
}

void rf_add_word(rf_words *words, const char *word) {
  rf_words_add(words, rf_format("%s", word));
}

FILE *rf_capture_begin(rf_capture *capture) {
  return capture->file = or_exit(open_memstream(&capture->text, &capture->size));
}

char *rf_capture_end(rf_capture *capture) {
  return or_exit(fclose(capture->file) == 0 ? capture->text : NULL);
}
