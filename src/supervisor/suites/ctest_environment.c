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

static void add_option(rf_words *words, const char *option, const char *value) {
  rf_words_add(words, rf_format("%s", option));
  rf_words_add(words, rf_format("%s", value));
}

rf_words rf_env_words(const json_t *properties) {
  rf_words words = {0};
  rf_words_add(&words, rf_format("env"));
  const char *folder = rf_field_text(properties, "WORKING_DIRECTORY");
  if (folder[0] != '\0') add_option(&words, "-C", folder);
  json_auto_t *variables = variables_of(properties);
  const char *name = NULL;
  const json_t *value = NULL;
  json_object_foreach(variables, name, value) {
    if (json_is_null(value)) add_option(&words, "-u", name);
  }
  json_object_foreach(variables, name, value) {
    if (!json_is_null(value))
      rf_words_add(&words, rf_format("%s=%s", name, json_string_value(value)));
  }
  return words;
}
