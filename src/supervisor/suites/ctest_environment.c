#include "supervisor/suites/ctest_environment.h"

#include <string.h>

#include "base/util.h"
#include "supervisor/outcome.h"
#include "supervisor/report/fields.h"

// In these objects, null stands for a variable that is unset.
static const char *value_in(const json_t *variables, const char *name) {
  const json_t *own = json_object_get(variables, name);
  const char *value = own != NULL ? json_string_value(own) : getenv(name);
  return value != NULL ? value : "";
}

static json_t *joined(const char *operation, const char *old, const char *added) {
  const char *separator = old[0] == '\0'                            ? ""
                          : strstr(operation, "path_list") != NULL  ? ":"
                          : strstr(operation, "cmake_list") != NULL ? ";"
                                                                    : "";
  bool goes_first = strstr(operation, "prepend") != NULL;
  RF_SCOPED char *text =
      rf_format("%s%s%s", goes_first ? added : old, separator, goes_first ? old : added);
  return rf_json_text(text);
}

// `line` is NAME=OPERATION:VALUE. `plain` holds what ENVIRONMENT alone sets.
static void modify(json_t *variables, const json_t *plain, char *line) {
  const char *name = strsep(&line, "=");
  const char *operation = strsep(&line, ":");
  if (line == NULL || name[0] == '\0') return;
  if (strcmp(operation, "reset") == 0) {
    json_t *before = json_object_get(plain, name);
    before != NULL ? json_object_set(variables, name, before) : json_object_del(variables, name);
    return;
  }
  json_object_set_new(variables, name,
                      strcmp(operation, "unset") == 0 ? json_null()
                      : strcmp(operation, "set") == 0
                          ? rf_json_text(line)
                          : joined(operation, value_in(variables, name), line));
}

static char *copy_of(const json_t *text) {
  return rf_format("%s", json_is_string(text) ? json_string_value(text) : "");
}

static json_t *variables_of(const json_t *properties) {
  json_auto_t *plain = json_object();
  RF_EACH(setting, properties, "ENVIRONMENT") {
    RF_SCOPED char *name = copy_of(setting);
    char *value = name;
    strsep(&value, "=");
    if (name[0] != '\0') json_object_set_new(plain, name, rf_json_text(value));
  }
  json_t *variables = json_copy(plain);
  RF_EACH(change, properties, "ENVIRONMENT_MODIFICATION") {
    RF_SCOPED char *line = copy_of(change);
    modify(variables, plain, line);
  }
  return variables;
}

// What a wrapper does before it starts the next program.
typedef struct {
  json_t *variables;
  char *folder;
} surroundings;

static const char *word_at(const json_t *command, size_t at) {
  const char *word = json_string_value(json_array_get(command, at));
  return word != NULL ? word : "";
}

static bool is_at(const json_t *command, size_t at, const char *word) {
  return strcmp(word_at(command, at), word) == 0;
}

static void enter(surroundings *place, const char *folder) {
  char *before = place->folder;
  place->folder = folder[0] == '/' || before[0] == '\0' ? rf_format("%s", folder)
                                                        : rf_format("%s/%s", before, folder);
  free(before);
}

// Of `env` or `cmake -E env`. Gives the index of the first word that is none.
static size_t take_settings(surroundings *place, const json_t *command, size_t at) {
  json_auto_t *before = json_copy(place->variables);
  for (;; at++) {
    RF_SCOPED char *word = rf_format("%s", word_at(command, at));
    char *value = word;
    strsep(&value, "=");
    if (is_at(command, at, "-C")) {
      enter(place, word_at(command, ++at));
    } else if (is_at(command, at, "-u")) {
      json_object_set_new(place->variables, word_at(command, ++at), json_null());
    } else if (is_at(command, at, "--modify")) {
      RF_SCOPED char *line = rf_format("%s", word_at(command, ++at));
      modify(place->variables, before, line);
    } else if (value != NULL && strcmp(word, "--unset") == 0) {
      json_object_set_new(place->variables, value, json_null());
    } else if (value != NULL && word[0] != '-') {
      json_object_set_new(place->variables, word, rf_json_text(value));
    } else {
      return at + is_at(command, at, "--");
    }
  }
}

// Gives the index of the program that the wrapper at `at` starts, or `at`.
static size_t take_wrapper(surroundings *place, const json_t *command, size_t at) {
  const char *program = basename(word_at(command, at));
  if (strcmp(program, "env") == 0) return take_settings(place, command, at + 1);
  if (strcmp(program, "cmake") != 0 || !is_at(command, at + 1, "-E")) return at;
  if (is_at(command, at + 2, "env")) return take_settings(place, command, at + 3);
  if (!is_at(command, at + 2, "chdir")) return at;
  enter(place, word_at(command, at + 3));
  return at + 4;
}

// `cmake -E` would start the test as a child, whose threads are not scheduled. A wrapper with an
// option that is not known here stays as it is.
static size_t unwrap(surroundings *place, const json_t *command) {
  for (size_t at = 0;;) {
    surroundings inner = {json_copy(place->variables), rf_format("%s", place->folder)};
    size_t next = take_wrapper(&inner, command, at);
    bool is_taken = next > at && strchr("-", word_at(command, next)[0]) == NULL;
    surroundings dropped = is_taken ? *place : inner;
    if (is_taken) *place = inner;
    json_decref(dropped.variables);
    free(dropped.folder);
    if (!is_taken) return at;
    at = next;
  }
}

static void add_option(rf_words *words, const char *option, const char *value) {
  rf_add_word(words, option);
  rf_add_word(words, value);
}

rf_words rf_ctest_words(const json_t *properties, const json_t *command) {
  surroundings place = {variables_of(properties),
                        rf_format("%s", rf_field_text(properties, "WORKING_DIRECTORY"))};
  size_t program = unwrap(&place, command);
  RF_SCOPED char *folder = place.folder;
  json_auto_t *variables = place.variables;
  rf_words words = {0};
  rf_words_add(&words, rf_format("env"));
  if (folder[0] != '\0') add_option(&words, "-C", folder);
  const char *name = NULL;
  const json_t *value = NULL;
  json_object_foreach(variables, name, value) {
    if (json_is_null(value)) add_option(&words, "-u", name);
  }
  json_object_foreach(variables, name, value) {
    if (!json_is_null(value))
      rf_words_add(&words, rf_format("%s=%s", name, json_string_value(value)));
  }
  for (size_t at = program; at < json_array_size(command); at++) {
    rf_add_word(&words, word_at(command, at));
  }
  return words;
}
