#include "supervisor/suites/lane.h"

#include <math.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "protocol/test_verdict.h"
#include "supervisor/process/idle.h"
#include "supervisor/search/journal.h"
#include "supervisor/search/search.h"
#include "supervisor/suites/pace.h"
#include "supervisor/suites/vet.h"

enum {
  FIRST_LOOK_RUNS = 32,
  MOST_GIVING_UP = 16,
  MOST_SKIPPING = 200,
  FIRST_LOOK_S = 1,
  DEFAULT_S = 10,
  DEFAULT_TEST_S = 1
};
static const double least_turn_s = 0.2;
static const double longest_first_run_s = 900;
static const double grace_s = 1;  // for a run that is under way when the time is up

typedef struct {
  const rf_listed_test *test;
  rf_terms terms;
  rf_outcome outcome;
  rf_pace pace;
  bool is_vetted, has_answer;
} searched_test;

typedef struct {
  const rf_tests *tests;
  const rf_options *options;
  rf_board *board;
  int channel;
  rf_idle_workers idle;
  double started_s;  // moved on by the time spent on findings
  size_t threaded;   // tests that it has met
  searched_test **waiting;
  size_t waiting_count;
} lane;

static void send_news(const lane *self, json_t *news) {
  json_dumpfd(news, self->channel, JSON_COMPACT | JSON_REAL_PRECISION(RF_JSON_DIGITS));
  json_decref(news);
}

static bool has_no_budget(const rf_budget *budget) {
  return budget->time_s < 0 && budget->runs == RF_NO_RUN_LIMIT;
}

static double whole_time_s(const lane *self) {
  const rf_budget *budget = &self->options->budget;
  if (has_no_budget(budget)) return (double)MAX(DEFAULT_S, DEFAULT_TEST_S * self->threaded);
  return budget->time_s >= 0 ? budget->time_s : INFINITY;
}

static double time_left_s(const lane *self) {
  return fmax(self->started_s + whole_time_s(self) - rf_now_s(), 0);
}

static rf_executor *open_executor(lane *self, const searched_test *one) {
  const rf_suite *suite = one->test->suite;
  rf_worker_settings settings = self->options->workers;
  settings.kind = RF_JOB_SEEDS;
  settings.terms = one->terms;
  settings.idle = &self->idle;
  settings.may_skip = one->outcome.runs == 0;
  // A lane that has finished leaves its jobs to the rest.
  settings.jobs = settings.may_skip || suite->is_serial ? 1 : settings.jobs / self->board->lanes;
  const rf_target *target = &suite->opened.target;
  return rf_open_workers(target, rf_first_sanitizer(target->sanitizers), &settings,
                         &self->options->filter);
}

static bool admits(void *context, rf_executor *executor, const rf_witness *witness) {
  searched_test *one = context;
  if (!one->is_vetted) {
    one->is_vetted = rf_vet_failure(one->test, executor, &witness->found, &one->outcome);
  }
  return one->is_vetted;
}

static rf_budget turn_budget(const lane *self, const searched_test *one, uint64_t runs,
                             double time_s) {
  rf_budget budget = self->options->budget;
  if (budget.runs != RF_NO_RUN_LIMIT) runs = MIN(runs, budget.runs - one->outcome.runs);
  budget.runs = runs;
  budget.time_s = isinf(time_s) ? -1 : time_s;
  budget.cut_off_s = isinf(time_s) ? 0 : rf_now_s() + time_left_s(self) + grace_s;
  budget.give_up_s = rf_now_s() + longest_first_run_s;
  budget.seed = rf_hash_number(rf_hash_text(budget.seed, one->test->name), one->outcome.runs);
  return budget;
}

static void take_turn(lane *self, searched_test *one, uint64_t runs, double time_s) {
  rf_outcome *outcome = &one->outcome;
  const rf_budget budget = turn_budget(self, one, runs, time_s);
  double started_s = rf_now_s();
  rf_capture capture;
  rf_console_divert(rf_capture_begin(&capture));
  rf_executor *executor = open_executor(self, one);
  one->has_answer =
      rf_search_turn(executor, &budget, &self->options->output, &(rf_gate){admits, one}, outcome);
  executor->calls->close(executor);
  rf_console_mute(true);
  RF_SCOPED char *text = rf_capture_end(&capture);
  if (text[0] != '\0') send_news(self, json_pack("{s:o}", "text", rf_json_text(text)));
  self->started_s += rf_now_s() - started_s - (outcome->seconds - one->pace.seconds);
  self->board->runs += outcome->runs - one->pace.runs;
  rf_note_turn(&one->pace, outcome->runs, rf_outcome_interleavings(outcome), outcome->seconds);
}

static bool only_skips(const rf_outcome *outcome) {
  return outcome->has_skipped_itself && !outcome->has_passed && outcome->finding_count == 0 &&
         outcome->unjudged[0] == '\0';
}

static void conclude(lane *self, searched_test *one) {
  rf_outcome *outcome = &one->outcome;
  if (only_skips(outcome)) RF_SET_TEXT(outcome->skipped, RF_SKIPS_ITSELF);
  if (outcome->skipped[0] != '\0') return;
  rf_search_end(outcome);
  if (rf_is_dry(&one->pace)) rf_json_set(&outcome->more, "dry", json_true());
  if (outcome->runs == 0) return;
  rf_executor *executor = open_executor(self, one);
  executor->calls->conclude(executor, outcome);
  executor->calls->close(executor);
}

static void finish(lane *self, searched_test *one) {
  const rf_suite *suite = one->test->suite;
  rf_outcome *outcome = &one->outcome;
  conclude(self, one);
  if (!rf_chooses_late(suite->framework)) rf_dismiss_test(&self->idle, &one->terms);
  rf_json_set(&outcome->more, "seed", json_integer((json_int_t)self->options->budget.seed));
  rf_journal_add(self->options->output.journal, NULL, outcome);
  json_t *result = rf_outcome_json(outcome);
  if (outcome->details != NULL) rf_json_set(&result, "details", rf_json_text(outcome->details));
  send_news(self, json_pack("{s:I,s:o}", "index", (json_int_t)(one->test - self->tests->items),
                            "result", result));
  rf_outcome_free(outcome);
  free(one);
}

// Whoever asks for a number of runs gets them all.
static bool is_done(const lane *self, const searched_test *one) {
  uint64_t runs = self->options->budget.runs;
  if (one->has_answer || one->outcome.skipped[0] != '\0') return true;
  if (runs != RF_NO_RUN_LIMIT) return one->outcome.runs >= runs;
  return rf_is_dry(&one->pace) || (only_skips(&one->outcome) && one->outcome.runs >= MOST_SKIPPING);
}

static void open_suite(const lane *self, rf_suite *suite, rf_outcome *outcome) {
  RF_SCOPED char *problem = NULL;
  if (!suite->is_open) {
    rf_close_program(&suite->opened);
    suite->is_open = rf_open_program(&suite->opened, suite->words, self->options->real_files,
                                     &problem) == RF_EXIT_CLEAN;
  }
  if (problem != NULL) {
    rf_outcome_leave_unjudged(outcome, problem, NULL);
  } else if (rf_sanitizers_that_show(&self->options->filter, suite->opened.target.sanitizers) ==
             0) {
    rf_outcome_leave_unjudged(outcome, "it is built with no sanitizer that --only needs", NULL);
  }
}

// False if it is not to be run.
static bool prepare(const lane *self, searched_test *one) {
  const rf_listed_test *test = one->test;
  rf_outcome *outcome = &one->outcome;
  RF_SET_TEXT(outcome->target, test->name);
  if (test->skipped != NULL) {
    RF_SET_TEXT(outcome->skipped, test->skipped);
    return false;
  }
  if (test->unjudged != NULL) rf_outcome_leave_unjudged(outcome, test->unjudged, NULL);
  if (!rf_terms_for_test(test, &one->terms)) {
    rf_outcome_leave_unjudged(outcome, "its name or a pattern is too long for a case", NULL);
  }
  if (outcome->unjudged[0] != '\0' || rf_interrupted()) return false;
  open_suite(self, test->suite, outcome);
  const rf_budget *budget = &self->options->budget;
  return outcome->unjudged[0] == '\0' && budget->time_s != 0 && budget->runs != 0;
}

// First looks get half of the time at most. However late it is, each test gets a run.
static double first_look_s(const lane *self) {
  if (has_no_budget(&self->options->budget)) return FIRST_LOOK_S;
  size_t untaken = self->tests->count - MIN(self->board->next, self->tests->count);
  double share_s = time_left_s(self) / 2 / (1 + (double)untaken / self->board->lanes);
  return isinf(share_s) ? share_s : fmin(share_s, FIRST_LOOK_S);
}

// One that has only given up would be unjudged, for want of time alone.
static bool needs_another_run(const lane *self, const searched_test *one) {
  const rf_outcome *outcome = &one->outcome;
  return !is_done(self, one) && outcome->gave_up == outcome->runs && outcome->runs < MOST_GIVING_UP;
}

static void look_at(lane *self, const rf_listed_test *test) {
  searched_test *one = rf_allocate(1, sizeof *one);
  one->test = test;
  one->terms = self->options->workers.terms;
  one->has_answer = !prepare(self, one);
  if (!one->has_answer) take_turn(self, one, FIRST_LOOK_RUNS, first_look_s(self));
  while (needs_another_run(self, one)) take_turn(self, one, 1, INFINITY);
  if (!is_done(self, one) && isinf(time_left_s(self)))
    take_turn(self, one, RF_NO_RUN_LIMIT, INFINITY);
  if (is_done(self, one)) {
    finish(self, one);
    return;
  }
  self->threaded++;
  self->waiting = rf_grow(self->waiting, self->waiting_count, sizeof(searched_test *));
  self->waiting[self->waiting_count++] = one;
}

static size_t neediest(const lane *self) {
  size_t best = 0;
  for (size_t i = 1; i < self->waiting_count; i++) {
    if (rf_time_served(&self->waiting[i]->pace) < rf_time_served(&self->waiting[best]->pace))
      best = i;
  }
  return best;
}

// A few tests with very long runs must not leave the rest with one run each.
static void share_the_rest(lane *self) {
  self->started_s = fmax(self->started_s, rf_now_s() - whole_time_s(self) / 2);
  while (self->waiting_count > 0) {
    size_t index = neediest(self);
    searched_test *one = self->waiting[index];
    double left_s = time_left_s(self);
    if (left_s > 0) {
      double share_s = fmax(left_s / (double)self->waiting_count, least_turn_s);
      take_turn(self, one, rf_next_turn_runs(&one->pace), fmin(share_s, left_s));
    }
    if (left_s > 0 && !is_done(self, one)) continue;
    self->waiting[index] = self->waiting[--self->waiting_count];
    finish(self, one);
  }
}

void rf_run_lane(const rf_tests *tests, const rf_options *options, rf_board *board, bool is_first,
                 int channel) {
  lane self = {.tests = tests,
               .options = options,
               .board = board,
               .channel = channel,
               .started_s = rf_now_s()};
  rf_console_mute(true);
  for (size_t i = 0; i < tests->count && is_first; i++) {
    if (tests->items[i].suite->is_serial) look_at(&self, &tests->items[i]);
  }
  for (size_t i; (i = board->next++) < tests->count;) {
    if (!tests->items[i].suite->is_serial) look_at(&self, &tests->items[i]);
  }
  share_the_rest(&self);
  rf_dismiss_workers(&self.idle);
  board->lanes--;
  free(self.waiting);
}
