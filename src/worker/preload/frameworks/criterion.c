// Listing Criterion's tests, and running one.
#include "worker/preload/frameworks/criterion.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/test.h"
#include "worker/preload/frameworks/runtime.h"

// Tests are listed natively, with no runtime.
#pragma weak rf_chosen_test
#pragma weak rf_refuse_test

// A test, with one of its parameters if it has any.
typedef struct {
  const rf_cr_suite *suite;
  const rf_cr_test *test;
  void *parameter;
  char name[RF_MESSAGE_SIZE];
} instance;

typedef struct {
  void (*visit)(const instance *each);
  const char *wanted;  // a name, or NULL for all. Other tests' parameters are not made
} walk;

static instance current;
static FILE *listing;
static bool has_ended;

static void visit_test(const walk *tests, const rf_cr_suite *suite, const rf_cr_test *test) {
  instance each = {.suite = suite, .test = test};
  size_t length = (size_t)snprintf(each.name, sizeof each.name, "%s/%s", suite->name, test->name);
  bool is_wanted = tests->wanted == NULL || (strcspn(tests->wanted, "[") == length &&
                                             strncmp(tests->wanted, each.name, length) == 0);
  if (!is_wanted || length >= sizeof each.name) return;
  if (test->settings->make_parameters == NULL) {
    tests->visit(&each);
    return;
  }
  static rf_cr_parameters parameters;  // so that they are no leak
  parameters = test->settings->make_parameters();
  for (size_t i = 0; i < parameters.count; i++) {
    each.parameter = parameters.items + i * parameters.size;
    snprintf(each.name + length, sizeof each.name - length, "[%zu]", i);
    if (tests->wanted == NULL || strcmp(tests->wanted, each.name) == 0) tests->visit(&each);
  }
}

static void visit_all(const walk *tests, const rf_cr_suites *all) {
  for (const rf_cr_node *outer = all->suites->first; outer != NULL; outer = outer->next) {
    const rf_cr_suite *suite = (const void *)(outer + 1);
    const rf_cr_node *inner = suite->tests != NULL ? suite->tests->first : NULL;
    for (; inner != NULL; inner = inner->next) visit_test(tests, suite, (const void *)(inner + 1));
  }
}

static void list(const instance *each) {
  const rf_cr_settings *own = each->test->settings;
  const rf_cr_settings *shared = each->suite->settings;
  bool is_disabled = own->is_disabled || (shared != NULL && shared->is_disabled);
  fprintf(listing, "%s %d %s\n", is_disabled ? "disabled" : "test", own->exit_code, each->name);
}

__attribute__((noreturn)) static void list_all(const rf_cr_suites *all) {
  const char *path = getenv(RF_LISTING_VARIABLE);
  listing = path != NULL ? fopen(path, "we") : NULL;
  if (listing == NULL) _exit(1);
  visit_all(&(walk){.visit = list}, all);
  fputs("end\n", listing);
  _exit(fclose(listing) != 0);
}

static void choose(const instance *each) {
  current = *each;
}

static void publish(const char *variable, const void *value) {
  const void **slot = (const void **)dlsym(RTLD_DEFAULT, variable);
  if (slot != NULL) *slot = value;
}

static void end_as_expected(int signal) {
  (void)signal;
  _exit(rf_cr_has_failed());  // NOLINT(bugprone-signal-handler): it only loads an atomic
}

static void check_exit(int status, void *unused) {
  (void)unused;
  if (has_ended) return;
  int expected = current.test->settings->exit_code;
  if (status != expected || current.test->settings->signal != 0) {
    rf_cr_fail("The test exited with status %d.", status);
  }
  if (rf_cr_has_failed()) rf_cr_end();
}

static void run_current(void) {
  const rf_cr_settings *settings = current.test->settings;
  publish("criterion_current_suite", current.suite);
  publish("criterion_current_test", current.test);
  rf_cr_begin(current.test);
  if (settings->signal != 0) signal(settings->signal, end_as_expected);
  on_exit(check_exit, NULL);
  current.test->run();
  has_ended = true;
  if (settings->signal != 0) rf_cr_fail("The test did not get signal %d.", settings->signal);
  if (settings->exit_code != 0) rf_cr_fail("The test did not exit with %d.", settings->exit_code);
  if (rf_cr_has_failed()) rf_cr_end();
}

// The rest of `main` is the runner's business, and not the test's.
RF_REPLACES int criterion_run_all_tests(const rf_cr_suites *all) {
  const char *wanted = rf_chosen_test != NULL ? rf_chosen_test() : NULL;
  if (wanted == NULL) list_all(all);
  visit_all(&(walk){.visit = choose, .wanted = wanted}, all);
  if (current.test == NULL) rf_refuse_test("the suite has no such test");
  run_current();
  exit(0);
}

static void call(void (*function)(void)) {
  if (function != NULL) function();
}

RF_REPLACES void criterion_internal_test_setup(void) {
  if (current.suite->settings != NULL) call(current.suite->settings->set_up);
  call(current.test->settings->set_up);
}

RF_REPLACES void criterion_internal_test_main(void (*body)(void)) {
  if (current.parameter == NULL) {
    body();
  } else {
    ((void (*)(void *))body)(current.parameter);
  }
}

RF_REPLACES void criterion_internal_test_teardown(void) {
  call(current.test->settings->tear_down);
  if (current.suite->settings != NULL) call(current.suite->settings->tear_down);
}

RF_REPLACES void cr_theory_main(void) {
  rf_refuse_test("a Criterion theory runs only under Criterion's own runner");
}

// The real ones use memory that is shared with the runner's children.
RF_REPLACES void *cr_malloc(size_t size) {
  return malloc(size);
}

RF_REPLACES void *cr_calloc(size_t count, size_t size) {
  return calloc(count, size);
}

RF_REPLACES void *cr_realloc(void *block, size_t size) {
  return realloc(block, size);
}

RF_REPLACES void cr_free(void *block) {
  free(block);
}
