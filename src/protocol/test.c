#include "protocol/test.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"

static const char *const framework_names[RF_FRAMEWORK_COUNT] = {"none", "googletest", "catch2",
                                                                "criterion", "pytest"};

static const struct {
  const char *option;
  size_t offset;
} texts[] = {{RF_TEST_OPTION, offsetof(rf_test_terms, name)},
             {"selector", offsetof(rf_test_terms, selector)},
             {"pass-pattern", offsetof(rf_test_terms, pass_pattern)},
             {"fail-pattern", offsetof(rf_test_terms, fail_pattern)},
             {"skip-pattern", offsetof(rf_test_terms, skip_pattern)}};

static const char *text_of(const rf_test_terms *test, size_t index) {
  return (const char *)test + texts[index].offset;
}

const char *rf_framework_name(rf_framework framework) {
  return framework_names[framework];
}

bool rf_framework_parse(const char *name, rf_framework *framework) {
  for (rf_framework each = 0; each < RF_FRAMEWORK_COUNT; each++) {
    if (strcasecmp(name, framework_names[each]) != 0) continue;
    *framework = each;
    return true;
  }
  return false;
}

// A case's line is plain text, and loses the spaces at its ends. So any other byte goes as %XX.
static bool encode(const char *text, char line[RF_MESSAGE_SIZE]) {
  size_t used = 0;
  for (const char *at = text; *at != '\0'; at++) {
    unsigned char byte = (unsigned char)*at;
    bool is_plain = byte == ' ' ? at > text && at[1] != '\0' : byte > ' ' && byte <= '~';
    used += (size_t)snprintf(line + used, RF_MESSAGE_SIZE - used,
                             is_plain && byte != '%' ? "%c" : "%%%02X", byte);
    if (used >= RF_MESSAGE_SIZE) return false;
  }
  line[used] = '\0';
  return true;
}

static bool decode(const char *line, char *text) {
  for (; *line != '\0'; line++, text++) {
    *text = *line;
    if (*line != '%') continue;
    if (!isxdigit((unsigned char)line[1]) || !isxdigit((unsigned char)line[2])) return false;
    *text = (char)strtol((char[]){line[1], line[2], '\0'}, NULL, 16);
    line += 2;
  }
  *text = '\0';
  return true;
}

bool rf_fits_test_option(const char *text) {
  char line[RF_MESSAGE_SIZE];
  return encode(text, line);
}

static bool set_skip_exit(int32_t *status, const char *text) {
  char *end = NULL;
  unsigned long number = strtoul(text, &end, 10);
  *status = (int32_t)(number % 256);
  return isdigit((unsigned char)*text) && *end == '\0' && number < 256;
}

const char *rf_test_terms_set(rf_test_terms *test, const char *name, const char *value) {
  for (size_t i = 0; i < RF_COUNT(texts); i++) {
    if (strcmp(name, texts[i].option) != 0) continue;
    if (!decode(value, (char *)text_of(test, i))) return "text in which % starts two hex digits";
  }
  if (test->selector[0] == '\0') RF_SET_TEXT(test->selector, test->name);
  if (strcmp(name, "framework") == 0 && !rf_framework_parse(value, &test->framework)) {
    return RF_FRAMEWORK_LIST;
  }
  bool is_bad = strcmp(name, "skip-exit") == 0 && !set_skip_exit(&test->skip_exit, value);
  return is_bad ? "a status from 0 to 255" : NULL;
}

void rf_test_terms_write(const rf_test_terms *test, rf_case *written) {
  char line[RF_MESSAGE_SIZE];
  for (size_t i = 0; i < RF_COUNT(texts); i++) {
    const char *text = text_of(test, i);
    bool is_default = text == test->selector && strcmp(text, test->name) == 0;
    if (text[0] == '\0' || is_default || !encode(text, line)) continue;
    rf_case_set_option(written, texts[i].option, line);
  }
  if (test->framework != RF_NO_FRAMEWORK) {
    rf_case_set_option(written, "framework", rf_framework_name(test->framework));
  }
  snprintf(line, sizeof line, "%d", test->skip_exit);
  if (test->skip_exit != 0) rf_case_set_option(written, "skip-exit", line);
}

bool rf_tests_are_same(const rf_test_terms *one, const rf_test_terms *other) {
  for (size_t i = 0; i < RF_COUNT(texts); i++) {
    if (strcmp(text_of(one, i), text_of(other, i)) != 0) return false;
  }
  return one->framework == other->framework && one->skip_exit == other->skip_exit;
}

char *rf_test_of_case(const rf_case *read) {
  const char *line = rf_case_get_option(read, RF_TEST_OPTION);
  char name[RF_MESSAGE_SIZE];
  return line != NULL && decode(line, name) ? rf_format("%s", name) : NULL;
}

void rf_test_target(const char *name, char target[RF_NAME_SIZE]) {
  enum { KEPT = RF_NAME_SIZE - sizeof "-12345678" };
  size_t length = strlen(name);
  // The end of a long name is the part that tells it from its neighbours.
  rf_copy_text(target, RF_NAME_SIZE, length > KEPT ? name + length - KEPT : name);
  for (char *each = target; *each != '\0'; each++) {
    bool is_plain = isalnum((unsigned char)*each) || (each > target && strchr("-+.", *each));
    if (!is_plain) *each = '_';
  }
  if (strcmp(target, name) == 0) return;
  snprintf(target + strlen(target), sizeof "-12345678", "-%08x",
           (uint32_t)rf_scramble(rf_hash_text(0, name)));
}
