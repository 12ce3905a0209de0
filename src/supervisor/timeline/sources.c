#include "supervisor/timeline/sources.h"

#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "supervisor/files.h"
#include "supervisor/outcome.h"
#include "supervisor/report/fields.h"

enum { CONTEXT_LINES = 7, MAX_LINE_BYTES = 200, MAX_SOURCE_BYTES = 16 << 20 };

// {"path", "module"}, or null for more than one; by a place's line and function, and by its file's
// name alone, which is all that a place in an assertion's message has.
static json_t *places;

static char *key_of(const rf_place *place, bool is_whole) {
  if (is_whole) return rf_format("%s %s", place->line, place->function);
  return rf_format("%.*s", (int)strcspn(place->line, ":"), place->line);
}

static bool is_same_file(const char *one, const char *other) {
  if (strcmp(one, other) == 0) return true;
  RF_SCOPED char *first = realpath(one, NULL);
  RF_SCOPED char *second = realpath(other, NULL);
  return first != NULL && second != NULL && strcmp(first, second) == 0;
}

static void note(const char *key, const char *path, const char *module) {
  const json_t *known = json_object_get(places, key);
  bool is_other = known != NULL && !is_same_file(rf_field_text(known, "path"), path);
  json_t *file = json_pack("{s:o,s:o}", "path", json_string_nocheck(path), "module",
                           json_string_nocheck(module));
  json_object_set_nocheck(places, key, is_other ? json_null() : file);
  json_decref(file);
}

void rf_note_source(const rf_place *place, const char *location, const char *module) {
  RF_SCOPED char *path = rf_format("%.*s", (int)(strrchr(location, ':') - location), location);
  RF_SCOPED char *whole = key_of(place, true);
  RF_SCOPED char *name = key_of(place, false);
  if (places == NULL) places = json_object();
  note(whole, path, module);
  note(name, path, module);
}

static const json_t *file_of(const rf_place *place) {
  RF_SCOPED char *whole = key_of(place, true);
  RF_SCOPED char *name = key_of(place, false);
  const json_t *file = json_object_get(places, whole);
  return file != NULL ? file : json_object_get(places, name);
}

static bool is_file(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

// A build that maps its paths leaves them relative to a folder above the binary, or to this one.
static char *find_file(const char *path, const char *module, struct stat *status) {
  RF_SCOPED char *above = path[0] != '/' ? realpath(module, NULL) : NULL;
  for (char *slash; above != NULL && (slash = strrchr(above, '/')) != NULL;) {
    *slash = '\0';
    RF_SCOPED char *candidate = rf_format("%s/%s", above, path);
    if (is_file(candidate, status)) return realpath(candidate, NULL);
  }
  return is_file(path, status) ? realpath(path, NULL) : NULL;
}

static json_t *line_json(char *text) {
  size_t length = strcspn(text, "\r");
  if (length > MAX_LINE_BYTES) {
    for (length = MAX_LINE_BYTES; length > 0 && (text[length] & 0xc0) == 0x80;) length--;
  }
  text[length] = '\0';
  return rf_json_text(text);
}

static json_t *lines_of(char *text, long first, long last) {
  json_t *lines = json_array();
  char *line = NULL;
  for (long number = 1; number <= last && (line = strsep(&text, "\n")) != NULL; number++) {
    if (number >= first && (text != NULL || line[0] != '\0')) {
      json_array_append_new(lines, line_json(line));
    }
  }
  return lines;
}

json_t *rf_source_of(const rf_place *place) {
  const json_t *known = file_of(place);
  const char *colon = strrchr(place->line, ':');
  if (!json_is_object(known) || colon == NULL) return NULL;
  const char *module = rf_field_text(known, "module");
  struct stat source;
  struct stat binary;
  RF_SCOPED char *path = find_file(rf_field_text(known, "path"), module, &source);
  size_t size = 0;
  RF_SCOPED char *text = path != NULL ? rf_read_file(path, MAX_SOURCE_BYTES, &size) : NULL;
  if (text == NULL) return NULL;
  long line = strtol(colon + 1, NULL, 10);
  long first = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
  json_auto_t *lines = lines_of(text, first, line + CONTEXT_LINES);
  if ((long)json_array_size(lines) <= line - first) return NULL;
  const char *inner = rf_path_inside(".", path);
  return json_pack("{s:o,s:I,s:I,s:O,s:b}", "file", rf_json_text(inner != NULL ? inner : path),
                   "line", (json_int_t)line, "first", (json_int_t)first, "lines", lines, "changed",
                   is_file(module, &binary) && source.st_mtime > binary.st_mtime);
}
