#include "supervisor/cli/terms.h"

#include <string.h>

static bool set_term(const char *name, const char *value) {
  const char *taken = rf_terms_set(&rf_asked.workers.terms, name, value);
  if (taken != NULL) rf_complain("--%s takes %s, not \"%s\"", name, taken, value);
  return taken == NULL;
}

static bool set_faults(const char *value) {
  return set_term("faults", value);
}

static bool set_libraries(const char *value) {
  return set_term("faults-in", value);
}

static bool set_paths(const char *value) {
  return set_term("faults-on", value);
}

static bool set_exit(const char *value) {
  return set_term("expect-exit", value);
}

static bool set_signal(const char *value) {
  return set_term("signal", value);
}

static bool set_memory(const char *value) {
  return set_term("memory", value);
}

static bool set_check(const char *value) {
  bool is_fit = value[strspn(value, " \t\n")] != '\0' && strlen(value) < RF_CHECK_SIZE;
  if (!is_fit) rf_complain("--check takes a shell command of under %d bytes", RF_CHECK_SIZE);
  rf_asked.workers.check = value;
  return rf_asked.workers.terms.has_check = is_fit;
}

const rf_option rf_faults_option = {"faults", "KINDS", "all, or of " RF_FAULT_LIST,
                                    .set = set_faults};
const rf_option rf_faults_in_option = {
    "faults-in", "LIBRARY", "only in calls made under it; may be repeated", .set = set_libraries};
const rf_option rf_faults_on_option = {"faults-on", "PATH",
                                       "only in calls on files at or under it; may be repeated",
                                       .set = set_paths};
const rf_option rf_signal_option = {
    "signal", "NAME", "send it this signal, such as TERM, at any step", .set = set_signal};
const rf_option rf_memory_option = {"memory", "weak|sc",
                                    "with sc, no load is stale in code built for preemption",
                                    .set = set_memory};
const rf_option rf_check_option = {
    "check", "COMMAND", "judges a run by its files, with its output as input", .set = set_check};
const rf_option rf_same_output_option = {"same-output", NULL,
                                         "any difference between schedules is output-differs",
                                         .on = &rf_asked.workers.terms.same_output};
const rf_option rf_expect_exit_option = {
    "expect-exit", "N|error", "the input must fail, so exit 0 is error-lost", .set = set_exit};

bool rf_check_terms(const rf_terms *terms, const rf_target *target) {
  if (terms->faults == 0 && (terms->libraries[0] != '\0' || terms->paths[0] != '\0')) {
    rf_complain("--faults-in and --faults-on only narrow --faults: give that too");
    return false;
  }
  if (terms->faults == 0 || !(target->is_built_in || target->is_parser)) return true;
  rf_complain("%s draws its own failures: --faults is for a program or a test of yours",
              target->name);
  return false;
}

bool rf_fit_terms(rf_case *parsed, const char *path, const rf_terms *asked) {
  rf_terms own;
  const rf_case_option *bad = rf_terms_read(&own, parsed);
  if (bad != NULL) {
    rf_complain("%s: the option %s takes %s, not \"%s\"", path, bad->name,
                rf_terms_set(&own, bad->name, bad->value), bad->value);
    return false;
  }
  if (own.has_check && !asked->has_check) {
    rf_complain("%s was judged by a command, which a case does not hold: add --check COMMAND",
                path);
    return false;
  }
  rf_terms_write(own.faults != 0 ? &(rf_terms){.has_check = asked->has_check} : asked, parsed);
  return true;
}
