// Reading and building JSON that came from a file, where any key may be absent or of another type.
#ifndef RIFFLE_SUPERVISOR_REPORT_FIELDS_H
#define RIFFLE_SUPERVISOR_REPORT_FIELDS_H

#include <jansson.h>
#include <stdbool.h>

// Declares `item`, and makes it each element of the array under `key` in turn.
#define RF_EACH(item, object, key)                                                              \
  for (json_t *item##_list = json_object_get(object, key), *(item) = NULL; item##_list != NULL; \
       item##_list = NULL)                                                                      \
    for (size_t item##_at = 0; ((item) = json_array_get(item##_list, item##_at)) != NULL;       \
         item##_at++)

// These give "", 0 or false for what is not there.
const char *rf_field_text(const json_t *object, const char *key);
long long rf_field_count(const json_t *object, const char *key);
bool rf_field_flag(const json_t *object, const char *key);
size_t rf_field_length(const json_t *object, const char *key);

bool rf_field_is(const json_t *object, const char *key, const char *text);
bool rf_fields_agree(const json_t *one, const json_t *other, const char *key);

// Copies those of the keys that `from` has. NULL ends them.
__attribute__((sentinel)) void rf_fields_copy(json_t *to, const json_t *from, ...);
void rf_field_add(json_t *object, const char *key, long long count);
// Appends to the array under `key`, unless an equal element is in it. It takes `value`.
void rf_field_include(json_t *object, const char *key, json_t *value);
// The same for a sentence.
__attribute__((format(printf, 3, 4))) void rf_field_remark(json_t *object, const char *key,
                                                           const char *format, ...);

// Puts '?' for each character, in any string inside `value`, that XML forbids or a terminal obeys.
void rf_fields_clean(json_t *value);

#endif
