// Allocation for the tester itself, which has no way on without memory: it says so and exits 3.
#ifndef RIFFLE_BASE_MEMORY_H
#define RIFFLE_BASE_MEMORY_H

#include <stdio.h>
#include <stdlib.h>

#define RF_NEVER_NULL __attribute__((returns_nonnull))

// Zeroed, and never NULL, even for no items.
RF_NEVER_NULL void *rf_allocate(size_t count, size_t item_size);
RF_NEVER_NULL void *rf_duplicate(const void *items, size_t count, size_t item_size);
// Makes room for one more item in an array of `count` that has only ever grown through this.
RF_NEVER_NULL void *rf_grow(void *items, size_t count, size_t item_size);
RF_NEVER_NULL __attribute__((format(printf, 1, 2))) char *rf_format(const char *format, ...);
// Adds to the end of `*text`, which may be NULL.
__attribute__((format(printf, 2, 3))) void rf_append(char **text, const char *format, ...);

// Strings ended by NULL, as execv takes them, once one has been added.
typedef struct {
  char **items;
  size_t count;
} rf_words;
void rf_words_add(rf_words *words, char *word);
// Adds a copy.
void rf_add_word(rf_words *words, const char *word);

// What is written to the stream that the first gives, the second gives as text to be freed.
typedef struct {
  FILE *file;
  char *text;
  size_t size;
} rf_capture;
RF_NEVER_NULL FILE *rf_capture_begin(rf_capture *capture);
RF_NEVER_NULL char *rf_capture_end(rf_capture *capture);

static inline void rf_free_variable(void *variable) {
  free(*(void **)variable);
}
// Before a local variable: `release` is given its address as it goes out of scope.
#define RF_SCOPED_BY(release) __attribute__((cleanup(release)))
#define RF_SCOPED RF_SCOPED_BY(rf_free_variable)

#endif
