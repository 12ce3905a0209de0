#include "supervisor/nightly/lines.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "supervisor/console.h"
#include "supervisor/files.h"

enum { MAX_FILE_BYTES = 1 << 20 };

static bool begins(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// A no-break space comes with text that is pasted from a page.
static size_t blank_length(const char *text) {
  return *text == ' ' || *text == '\t' ? 1 : begins(text, "\xc2\xa0") ? 2 : 0;
}

// Of a backslash that ends its line, with the line's end; or 0. Blanks after it cannot be seen.
static size_t join_length(const char *text) {
  if (*text != '\\') return 0;
  size_t length = 1 + strspn(text + 1, " \t");
  return text[length] == '\n' ? length + 1 : text[length] == '\0' ? length : 0;
}

static bool opens_a_line(const rf_lines *lines) {
  for (const char *const *each = lines->openers; each != NULL && *each != NULL; each++) {
    if (begins(lines->rest, *each) && strchr(" \t\n", lines->rest[strlen(*each)])) return true;
  }
  return false;
}

static void skip_blanks(rf_lines *lines) {
  for (size_t length; (length = blank_length(lines->rest) + join_length(lines->rest)) > 0;) {
    bool is_joined = lines->rest[length - 1] == '\n';
    lines->number += is_joined;
    lines->rest += length;
    if (is_joined && opens_a_line(lines)) {
      lines->fault =
          "the line before ends in \\, which would swallow this one: remove it, or indent";
    }
  }
  if (*lines->rest == '#') lines->rest += strcspn(lines->rest, "\n");
}

static void take_quoted(rf_lines *lines, FILE *word) {
  const char *at = lines->rest;
  char quote = *at++;
  for (; *at != quote && *at != '\n' && *at != '\0'; at++) {
    if (quote == '"' && *at == '\\' && at[1] != '\0' && strchr("\"\\$`", at[1]) != NULL) {
      at++;
    } else if (quote == '"' && (*at == '$' || *at == '`')) {
      lines->fault = "a plan expands no $ or `: put them in single quotes, or use sh -c 'exec ...'";
    }
    fputc(*at, word);
  }
  if (*at != quote) lines->fault = "a quote is not closed on its line";
  lines->rest = at + (*at == quote);
}

// What a shell or a reader would take for more than text must not pass for text.
static const char *fault_at(const char *text) {
  static const char *const curly[] = {"\u2018", "\u2019", "\u201c", "\u201d"};
  for (size_t i = 0; i < sizeof curly / sizeof *curly; i++) {
    if (begins(text, curly[i])) return "this line has a curly quote: use ' or \"";
  }
  if (strchr("|&;<>$`", *text) == NULL) return NULL;
  return "a plan is not a shell: put | & ; > $ or ` in single quotes, or use sh -c 'exec ...'";
}

static bool ends_word(const char *text) {
  return *text == '\0' || *text == '\n' || blank_length(text) > 0 || join_length(text) > 0;
}

// Results are JSON, which would turn anything else into '?'.
static bool is_text(const char *word) {
  json_auto_t *valid = json_string(word);
  for (const char *at = word; *at != '\0'; at++) {
    if (iscntrl((unsigned char)*at) && *at != '\t') return false;
  }
  return valid != NULL;
}

static char *take_word(rf_lines *lines) {
  rf_capture capture;
  FILE *word = rf_capture_begin(&capture);
  while (lines->fault == NULL && !ends_word(lines->rest)) {
    if (*lines->rest == '\'' || *lines->rest == '"') {
      take_quoted(lines, word);
      continue;
    }
    lines->fault = fault_at(lines->rest);
    lines->rest += *lines->rest == '\\';
    fputc(*lines->rest++, word);
  }
  char *text = rf_capture_end(&capture);
  if (lines->fault == NULL && !is_text(text)) {
    lines->fault = "this line has a control character, or is not UTF-8";
  }
  return text;
}

static void take_input(rf_lines *lines, rf_line *line) {
  lines->rest++;
  skip_blanks(lines);
  if (line->input != NULL || line->words.count == 0 || ends_word(lines->rest)) {
    lines->fault = "'<' comes once, after a command and before a file";
  } else {
    line->input = take_word(lines);
  }
}

bool rf_next_line(rf_lines *lines, rf_line *line) {
  *line = (rf_line){0};
  for (skip_blanks(lines); lines->fault == NULL && *lines->rest != '\0';) {
    if (line->words.count == 0) line->number = lines->number;
    if (*lines->rest == '\n' && line->words.count > 0) break;
    if (*lines->rest == '\n') {
      lines->rest++;
      lines->number++;
    } else if (*lines->rest == '<') {
      take_input(lines, line);
    } else {
      rf_words_add(&line->words, take_word(lines));
    }
    if (lines->fault == NULL) skip_blanks(lines);
  }
  if (lines->fault != NULL) rf_line_free(line);
  return line->words.count > 0;
}

void rf_line_free(rf_line *line) {
  rf_free_list(&line->words.items);
  free(line->input);
  *line = (rf_line){0};
}

void rf_free_words(rf_words *words) {
  rf_free_list(&words->items);
}

bool rf_is_option(const char *word, const char *name) {
  return word != NULL && begins(word, name) && strchr("=", word[strlen(name)]) != NULL;
}

static void make_plain(char *text) {
  const char *from = text + (begins(text, "\xef\xbb\xbf") ? 3 : 0);
  for (; *from != '\0'; from++) {
    if (from[0] != '\r' || from[1] != '\n') *text++ = (char)(*from == '\r' ? '\n' : *from);
  }
  *text = '\0';
}

char *rf_read_typed_file(const char *path, const char *what) {
  size_t size = 0;
  char *text = rf_read_file(path, MAX_FILE_BYTES, &size);
  if (text == NULL) {
    rf_complain("%s: cannot read %s: %s", path, what,
                errno == EFBIG ? "it is over 1 MiB" : strerror(errno));
    return NULL;
  }
  if (strlen(text) == size) {
    make_plain(text);
    return text;
  }
  rf_complain("%s: cannot read %s: it has zero bytes, as UTF-16 does. Save it as UTF-8", path,
              what);
  free(text);
  return NULL;
}
