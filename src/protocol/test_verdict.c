#include "protocol/test_verdict.h"

#include <regex.h>
#include <string.h>

#include "base/util.h"

static bool matches(const char *pattern, const char *output) {
  regex_t compiled;
  if (pattern[0] == '\0' || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    return false;
  }
  bool is_found = regexec(&compiled, output, 0, NULL, 0) == 0;
  regfree(&compiled);
  return is_found;
}

static bool is_absent(rf_framework framework, const char *output) {
  return (framework == RF_GOOGLETEST && strstr(output, "0 tests from 0 test") != NULL) ||
         (framework == RF_CATCH2 && strstr(output, "No test cases matched") != NULL);
}

static bool skips_itself(const rf_test_terms *test, int code, const char *output) {
  enum { CATCH2_ALL_SKIPPED = 4 };
  if ((code != 0 && code == test->skip_exit) || matches(test->skip_pattern, output)) return true;
  if (test->framework == RF_CATCH2) {
    return (code == 0 || code == CATCH2_ALL_SKIPPED) && strstr(output, ": SKIPPED:") != NULL;
  }
  return code == 0 && test->framework != RF_NO_FRAMEWORK && strstr(output, RF_SKIP_MARK) != NULL;
}

// As in CTest, a pattern to pass by takes the place of the status.
static rf_test_verdict judge_as_written(const rf_terms *terms, int code, const char *output) {
  const rf_test_terms *test = &terms->test;
  if (test->pass_pattern[0] != '\0') {
    if (!matches(test->pass_pattern, output)) return RF_TEST_PRINTED_WRONG;
  } else if (code != (terms->expected_exit == RF_ANY_ERROR ? 0 : terms->expected_exit)) {
    return RF_TEST_FAILED;
  }
  return matches(test->fail_pattern, output) ? RF_TEST_PRINTED_WRONG : RF_TEST_PASSED;
}

rf_test_verdict rf_judge_test(const rf_terms *terms, int code, const char *output) {
  if (is_absent(terms->test.framework, output)) return RF_TEST_ABSENT;
  if (skips_itself(&terms->test, code, output)) return RF_TEST_SKIPPED;
  rf_test_verdict verdict = judge_as_written(terms, code, output);
  if (terms->expected_exit != RF_ANY_ERROR) return verdict;
  return verdict == RF_TEST_PASSED ? RF_TEST_DID_NOT_FAIL : RF_TEST_PASSED;
}

void rf_describe_test_verdict(rf_test_verdict verdict, int code, char message[RF_MESSAGE_SIZE]) {
  if (verdict == RF_TEST_FAILED) {
    snprintf(message, RF_MESSAGE_SIZE, "The test exited with status %d.", code);
    return;
  }
  rf_copy_text(message, RF_MESSAGE_SIZE,
               verdict == RF_TEST_DID_NOT_FAIL
                   ? "The test passed, though it is expected to fail."
                   : "The test's output misses its PASS_REGULAR_EXPRESSION, or has its "
                     "FAIL_REGULAR_EXPRESSION.");
}

static const char *const failure_marks[] = {RF_FAILURE_MARK, ": FAILED:\n"};

// The first mark from `text` on, and in `*after` the line that follows it.
static const char *find_mark(const char *text, const char **after) {
  const char *first = NULL;
  for (size_t i = 0; i < RF_COUNT(failure_marks); i++) {
    const char *found = strstr(text, failure_marks[i]);
    if (found == NULL || (first != NULL && found > first)) continue;
    first = found;
    *after = found + strlen(failure_marks[i]);
  }
  return first;
}

static const char *back_to(const char *start, const char *at, const char *stops) {
  while (at > start && strchr(stops, at[-1]) == NULL) at--;
  return at;
}

// At an empty line, GoogleTest's next banner or the next failure.
static const char *end_of_message(const char *start) {
  const char *unused = NULL;
  const char *next = find_mark(start, &unused);
  const char *end = next != NULL ? back_to(start, next, "\n") : start + strlen(start);
  static const char *const endings[] = {"\n\n", "\n[  FAILED  ]", "\nterminate called"};
  for (size_t i = 0; i < RF_COUNT(endings); i++) {
    const char *found = strstr(start - 1, endings[i]);
    if (found != NULL && found < end) end = found;
  }
  return end;
}

static bool is_blank(char character) {
  return (unsigned char)character <= ' ' || character == 0x7f;
}

// A run of spaces and control characters becomes one space, and a line's end a semicolon.
static void append_words(char message[RF_MESSAGE_SIZE], const char *start, const char *end) {
  enum { ROOM = RF_MESSAGE_SIZE - sizeof "; x" };
  size_t used = strlen(message);
  bool has_gap = used > 0;
  bool has_break = false;
  const char *at = start;
  for (; at < end && used < ROOM; at++) {
    if (!is_blank(*at)) {
      if (has_break && used > 0 && message[used - 1] != ':') message[used++] = ';';
      if (has_gap && used > 0) message[used++] = ' ';
      message[used++] = *at;
    }
    has_gap = is_blank(*at);
    has_break = *at == '\n' || (has_break && has_gap);
  }
  // A character of several bytes may have been cut.
  while (at < end && used > 0 && (message[used - 1] & 0x80) != 0) used--;
  message[used] = '\0';
}

bool rf_find_test_failure(const char *output, char message[RF_MESSAGE_SIZE]) {
  const char *after = NULL;
  const char *mark = find_mark(output, &after);
  if (mark == NULL) return false;
  message[0] = '\0';
  append_words(message, back_to(output, mark, "/\n"), mark + strlen(":"));
  append_words(message, after, end_of_message(after));
  return true;
}
