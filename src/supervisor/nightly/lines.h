// Text as lines of words, quoted as in a shell. Nothing is expanded.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_LINES_H
#define RIFFLE_SUPERVISOR_NIGHTLY_LINES_H

#include <stdbool.h>

#include "base/memory.h"

typedef struct {
  unsigned number;  // of the line on which its first word stands
  rf_words words;
  char *input;  // the word after '<', or NULL
} rf_line;

typedef struct {
  const char *rest;
  unsigned number;             // of the line at `rest`, from 1
  const char *const *openers;  // words that can only begin a line, ended by NULL; or NULL
  const char *fault;           // why reading stopped before the end, or NULL
} rf_lines;

// Gives the next line that has a word, for the caller to free; or false, at the end or at a fault.
bool rf_next_line(rf_lines *lines, rf_line *line);
void rf_line_free(rf_line *line);

void rf_free_words(rf_words *words);
// Whether the word is the option `name`, alone or with "=VALUE". It may be NULL.
bool rf_is_option(const char *word, const char *name);

// A file that a person wrote, with no byte-order mark and with '\n' ending each line. It complains
// and gives NULL if that is not UTF-8 or the like, or is over 1 MiB. `what` names it in messages.
char *rf_read_typed_file(const char *path, const char *what);

#endif
