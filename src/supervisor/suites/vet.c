#include "supervisor/suites/vet.h"

#include <sys/wait.h>

#include "base/util.h"
#include "protocol/test_verdict.h"
#include "supervisor/files.h"
#include "supervisor/program/test_command.h"
#include "supervisor/suites/native.h"

enum { FIRST_SCHEDULES = 8, MORE_SCHEDULES = 200, MOST_STEPS = 5000000 };
static const double native_limit_s = 600;

// With no faults. `*tried` counts the schedules, of which long ones are fewer.
static bool passes_on_some_schedule(rf_executor *executor, const rf_case *failure, uint32_t most,
                                    uint32_t *tried) {
  static const rf_filter wants_all;
  rf_terms terms;
  rf_terms_read(&terms, failure);
  RF_SCOPED_BY(rf_case_free) rf_case plain = {.max_delay_ms = failure->max_delay_ms};
  rf_terms_write(&(rf_terms){.expected_exit = terms.expected_exit, .test = terms.test}, &plain);
  const rf_order order = {.kind = RF_VARY, .runs = 1, .filter = &wants_all};
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence evidence = {0};
  uint64_t steps = 0;
  for (uint32_t i = 0; i < most && steps < MOST_STEPS && !rf_interrupted(); i++) {
    rf_execute(executor, &plain, order, &evidence);
    if (evidence.witness_count == 0 && !evidence.gave_up && !evidence.unjudged[0]) return true;
    steps += evidence.steps;
    ++*tried;
  }
  return false;
}

// Criterion's own runner checks a test's exit code, and answers with 0.
static bool has_failed(const rf_listed_test *test, rf_terms *terms, const rf_native_run *run) {
  if (run->was_cut_off || !WIFEXITED(run->status)) return true;
  if (!test->suite->will_fail) terms->expected_exit = 0;
  rf_test_verdict verdict = rf_judge_test(terms, WEXITSTATUS(run->status), run->output);
  return verdict != RF_TEST_PASSED && verdict != RF_TEST_SKIPPED;
}

static void report_native_failure(const rf_native_run *run, const rf_case *failure,
                                  rf_outcome *outcome) {
  char message[RF_MESSAGE_SIZE];
  if (!rf_find_test_failure(run->output, message)) RF_SET_TEXT(message, failure->message);
  RF_SCOPED char *why = rf_format("it fails without riffle too: %s", message);
  RF_SCOPED char *ending = rf_describe_ending(run);
  RF_SCOPED char *said = rf_last_words_of(run);
  RF_SCOPED char *details = rf_format("Natively it %s. %s%s", ending, said, said[0] ? "" : "\n");
  rf_outcome_leave_unjudged(outcome, why, details);
  rf_json_set(&outcome->more, "fails_natively", json_true());
}

static bool fails_natively(const rf_listed_test *test, const rf_case *failure,
                           rf_outcome *outcome) {
  const rf_suite *suite = test->suite;
  rf_terms terms = {0};
  rf_terms_for_test(test, &terms);
  RF_SCOPED_BY(rf_free_list) char **words = rf_test_words(suite->words, &terms.test).items;
  RF_SCOPED_BY(rf_free_native_run) rf_native_run run = rf_run_natively(
      &(rf_native_command){.words = words,
                           .framework = suite->framework,
                           .selector = suite->framework == RF_PYTEST ? test->selector : NULL,
                           .limit_s = suite->timeout_s > 0 ? suite->timeout_s : native_limit_s});
  if (rf_interrupted() || !has_failed(test, &terms, &run)) return false;
  report_native_failure(&run, failure, outcome);
  return true;
}

bool rf_vet_failure(const rf_listed_test *test, rf_executor *executor, const rf_case *failure,
                    rf_outcome *outcome) {
  uint32_t tried = 0;
  // A native run of one that gets stuck could only be waited out.
  if (rf_rule_is(failure->rule, RF_STUCK) ||
      passes_on_some_schedule(executor, failure, FIRST_SCHEDULES, &tried)) {
    return true;
  }
  if (!rf_interrupted() && fails_natively(test, failure, outcome)) return false;
  bool is_tests_own_verdict = rf_rule_named(failure->rule)->excuses != 0;
  if (!is_tests_own_verdict || passes_on_some_schedule(executor, failure, MORE_SCHEDULES, &tried)) {
    return true;
  }
  RF_SCOPED char *why =
      rf_interrupted()
          ? rf_format("it was interrupted before a failure could be checked: %s", failure->message)
          : rf_format(
                "it passes natively, but failed on all %u schedules, so it may need something "
                "that riffle changes: %s",
                tried, failure->message);
  rf_outcome_leave_unjudged(outcome, why, NULL);
  return false;
}
