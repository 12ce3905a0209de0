// What a Criterion test would have sent to the runner is printed.
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/util.h"
#include "protocol/test_verdict.h"
#include "worker/preload/frameworks/criterion.h"

static const rf_cr_settings *settings;
static int report = STDERR_FILENO;
static atomic_bool has_failed;

// A test may redirect its own streams.
void rf_cr_begin(const rf_cr_test *test) {
  enum { OUT_OF_THE_WAY = 100 };
  settings = test->settings;
  report = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
}

static void begin_failure(const char *file, size_t line) {
  atomic_store_explicit(&has_failed, true, memory_order_relaxed);
  dprintf(report, "\n%s:%zu" RF_FAILURE_MARK, file, line);
}

static void fail_with_list(const char *format, va_list arguments) {
  begin_failure(settings->file, settings->line);
  vdprintf(report, format, arguments);
  dprintf(report, "\n\n");
}

void rf_cr_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with_list(format, arguments);
  va_end(arguments);
}

bool rf_cr_has_failed(void) {
  return atomic_load_explicit(&has_failed, memory_order_relaxed);
}

void rf_cr_end(void) {
  fflush(stdout);
  _exit(!rf_cr_has_failed() ? 0 : settings->exit_code == 1 ? 2 : 1);
}

RF_REPLACES void criterion_send_assert(const rf_cr_assertion *assertion) {
  if (assertion->has_passed) return;
  begin_failure(assertion->file, assertion->line);
  dprintf(report, "%s\n\n", assertion->message);
}

static void print_expression(const rf_cr_expression *expression) {
  if (expression->message != NULL && expression->message[0] != '\0') {
    dprintf(report, "%s\n", expression->message);
  }
  if (expression->text != NULL) dprintf(report, "%s\n", expression->text);
  for (size_t i = 0; i < RF_COUNT(expression->operands); i++) {
    if (expression->operands[i].name == NULL) break;
    dprintf(report, "  %s: %s\n", expression->operands[i].name, expression->operands[i].value);
  }
  for (uint32_t i = 0; i < expression->part_count; i++) {
    if (!expression->parts[i].has_passed) print_expression(&expression->parts[i]);
  }
}

RF_REPLACES void cri_assert_node_send(const char *file, size_t line,
                                      const rf_cr_expression *expression) {
  begin_failure(file, line);
  print_expression(expression);
  dprintf(report, "\n");
}

RF_REPLACES void cri_asserts_passed_incr(void) {}

RF_REPLACES void criterion_abort_test(void) {
  rf_cr_end();
}

RF_REPLACES void criterion_test_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with_list(format, arguments);
  va_end(arguments);
  rf_cr_end();
}

RF_REPLACES void criterion_skip_test(void) {
  dprintf(report, RF_SKIP_MARK "\n");
  rf_cr_end();
}

RF_REPLACES void cr_log(int severity, const char *format, ...) {
  (void)severity;
  va_list arguments;
  va_start(arguments, format);
  vdprintf(report, format, arguments);
  va_end(arguments);
  dprintf(report, "\n");
}
