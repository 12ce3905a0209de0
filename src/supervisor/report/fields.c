#include "supervisor/report/fields.h"

#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/outcome.h"

const char *rf_field_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text != NULL ? text : "";
}

long long rf_field_count(const json_t *object, const char *key) {
  long long count = json_integer_value(json_object_get(object, key));
  return count > 0 ? count : 0;
}

bool rf_field_flag(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

size_t rf_field_length(const json_t *object, const char *key) {
  return json_array_size(json_object_get(object, key));
}

bool rf_field_is(const json_t *object, const char *key, const char *text) {
  return strcmp(rf_field_text(object, key), text) == 0;
}

bool rf_fields_agree(const json_t *one, const json_t *other, const char *key) {
  return rf_field_is(one, key, rf_field_text(other, key));
}

void rf_fields_copy(json_t *to, const json_t *from, ...) {
  va_list keys;
  va_start(keys, from);
  for (const char *key; (key = va_arg(keys, const char *)) != NULL;) {
    json_t *value = json_object_get(from, key);
    if (value != NULL) json_object_set(to, key, value);
  }
  va_end(keys);
}

void rf_field_add(json_t *object, const char *key, long long count) {
  long long sum = 0;
  if (__builtin_add_overflow(rf_field_count(object, key), count, &sum)) sum = INT64_MAX;
  json_object_set_new(object, key, json_integer(sum));
}

void rf_field_include(json_t *object, const char *key, json_t *value) {
  RF_EACH(element, object, key) {
    if (!json_equal(element, value)) continue;
    json_decref(value);
    return;
  }
  if (json_object_get(object, key) == NULL) json_object_set_new(object, key, json_array());
  json_array_append_new(json_object_get(object, key), value);
}

void rf_field_remark(json_t *object, const char *key, const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  rf_field_include(object, key, rf_json_text(text));
}

// The length in bytes of the character at `text` if it is a control character, U+FFFE or U+FFFF.
static size_t unsafe_length(const unsigned char *text) {
  if ((text[0] < ' ' && text[0] != '\n' && text[0] != '\t') || text[0] == 0x7f) return 1;
  if (text[0] == 0xc2 && text[1] < 0xa0) return 2;
  return text[0] == 0xef && text[1] == 0xbf && text[2] >= 0xbe ? 3 : 0;
}

static void clean_string(json_t *string) {
  const unsigned char *from = (const unsigned char *)json_string_value(string);
  size_t size = json_string_length(string);
  RF_SCOPED unsigned char *cleaned = rf_allocate(size + 1, 1);
  for (size_t read = 0, written = 0; read < size; written++) {
    size_t unsafe = unsafe_length(from + read);
    cleaned[written] = unsafe > 0 ? '?' : from[read];
    read += unsafe > 0 ? unsafe : 1;
  }
  json_string_set(string, (const char *)cleaned);
}

void rf_fields_clean(json_t *value) {
  if (json_is_string(value)) clean_string(value);
  for (size_t i = 0; i < json_array_size(value); i++) rf_fields_clean(json_array_get(value, i));
  for (void *at = json_object_iter(value); at != NULL; at = json_object_iter_next(value, at)) {
    rf_fields_clean(json_object_iter_value(at));
  }
}
