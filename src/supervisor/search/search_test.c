// Searching, settling and replaying, against an executor whose subject is a function of a case.
#include "supervisor/search/search.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/search/replay.h"

// Run N of a search draws "size" N and "noise" 7. The subject gives the rule broken, or NULL.
static const char *(*subject)(uint32_t size, const rf_order *order);
static rf_executor fake;
static const rf_builds builds = {.items = {&fake}, .count = 1};
static rf_outcome outcome;
static rf_evidence sighted;
static uint64_t run_limit, orders;
static bool is_doubtful;
static char folder[] = "/tmp/riffle-search-test-XXXXXX";

static uint32_t size_of(const rf_case *given) {
  for (uint32_t i = 0; i < given->draw_count; i++) {
    if (strcmp(given->draws[i].name, "size") == 0) return given->draws[i].value;
  }
  return 0;
}

static void run(rf_executor *executor, const rf_case *given, const rf_order *order,
                rf_evidence *evidence) {
  rf_case ran = rf_case_copy(given);
  rf_evidence_clear(evidence);
  orders++;
  *evidence = (rf_evidence){.runs = order->runs > 0 ? order->runs : 1, .work = 1000, .ran = ran};
  const char *rule = subject(size_of(&ran), order);
  if (rule == NULL || !rf_filter_wants(order->filter ? order->filter : executor->filter, rule)) {
    return;
  }
  rf_witness *witness = rf_evidence_add(evidence, rf_case_copy(&ran));
  RF_SET_TEXT(witness->found.rule, rule);
  witness->took_shortcut = executor->takes_shortcuts && order->manner == RF_QUICK;
  witness->is_doubtful = is_doubtful;
  if (order->kind == RF_REPEAT) witness->failures = witness->repeats = (uint32_t)order->runs;
}

static void restart(rf_executor *executor) {
  (void)executor;
}

static void begin(rf_executor *executor, const rf_budget *budget, rf_outcome *so_far) {
  (void)executor;
  run_limit = so_far->runs + budget->runs;
}

static const rf_evidence *next(rf_executor *executor, rf_outcome *so_far, bool is_ending) {
  if (is_ending || so_far->runs == run_limit) return NULL;
  rf_named_draw draws[] = {{.name = "size", .value = (uint32_t)++so_far->runs},
                           {.name = "noise", .value = 7}};
  const rf_case drawn = {.target = "fake",
                         .draws = draws,
                         .draw_count = RF_COUNT(draws),
                         .scheduled = executor->repeats == 0,
                         .fair_from = 1};
  run(executor, &drawn, &(rf_order){.kind = RF_VARY}, &sighted);
  sighted.runs = so_far->runs;
  return &sighted;
}

static char *replay_words(const rf_executor *executor, const char *case_path) {
  (void)executor;
  return rf_format("%s", case_path);
}

static void set_up(void) {
  static const rf_executor_calls calls = {
      .run = run, .restart = restart, .begin = begin, .next = next, .replay_words = replay_words};
  static const rf_filter all;
  fake = (rf_executor){
      .calls = &calls, .name = "fake", .note = "", .planted = "", .filter = &all, .shrink_s = 1e6};
  cr_assert_not_null(mkdtemp(folder));
  rf_console_open("riffle", false);
  rf_console_mute(true);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

static void tear_down(void) {
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  rf_outcome_free(&outcome);
  rf_evidence_clear(&sighted);
}

TestSuite(search, .init = set_up, .fini = tear_down, .timeout = 300);

static rf_exit search(rf_budget budget) {
  budget.time_s = -1;
  rf_search(&builds, &budget, &(rf_output){.folder = folder}, &outcome);
  return rf_outcome_exit(&outcome);
}

static void assert_saved(const rf_reported *finding, uint32_t size, uint32_t draw_count) {
  size_t length = 0;
  char *text = rf_read_file(finding->case_path, 1 << 20, &length);
  rf_case saved = {0};
  cr_assert_eq(rf_case_parse(text, length, &saved, &(rf_case_error){0}), RF_CASE_READ);
  cr_assert_eq(size_of(&saved), size);
  cr_assert_eq(saved.draw_count, draw_count);
  rf_case_free(&saved);
  free(text);
}

static const char *fails_when_large(uint32_t size, const rf_order *order) {
  (void)order;
  return size >= 30 ? "crash" : size >= 20 ? "error-lost" : NULL;
}

Test(search, stops_at_the_first_finding_and_saves_it_shrunk) {
  subject = fails_when_large;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_FOUND);
  cr_assert_eq(outcome.runs, 20);
  cr_assert(outcome.stopped_at_finding);
  assert_saved(&outcome.findings[0], 20, 1);
}

Test(search, reports_each_finding_once_and_never_shrinks_one_into_another) {
  subject = fails_when_large;
  search((rf_budget){.runs = 100, .keep_going = true});
  cr_assert_eq(outcome.finding_count, 2);
  cr_assert_eq(outcome.findings[0].hits, 10);
  cr_assert_eq(outcome.findings[1].hits, 71);
  assert_saved(&outcome.findings[1], 30, 1);
}

Test(search, goes_on_past_other_findings_to_a_planted_bugs_own) {
  subject = fails_when_large;
  fake.planted = "crash";
  search((rf_budget){.runs = 100});
  cr_assert_eq(outcome.runs, 30);
}

Test(search, is_not_clean_if_nothing_ran) {
  cr_assert_eq(search((rf_budget){.runs = 0}), RF_EXIT_UNJUDGED);
  cr_assert_str_eq(outcome.unjudged, "nothing ran");
}

static const char *fails_once(uint32_t size, const rf_order *order) {
  (void)size, (void)order;
  return orders == 3 ? "crash" : NULL;
}

Test(search, cannot_judge_a_finding_that_does_not_come_again) {
  subject = fails_once;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_UNJUDGED);
  cr_assert_not_null(strstr(outcome.unjudged, "not deterministic"));
}

Test(search, reports_a_rare_finding_where_runs_cannot_be_made_exact) {
  subject = fails_once;
  fake.repeats = 5;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_FOUND);
  cr_assert_eq(json_integer_value(json_object_get(outcome.findings[0].more, "repeats")), 25);
}

Test(search, dismisses_a_doubtful_finding_that_does_not_come_again) {
  subject = fails_once;
  fake.repeats = 5;
  is_doubtful = true;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_CLEAN);
  cr_assert_eq(outcome.dismissed, 1);
}

Test(search, shrinks_a_scenario_that_has_no_schedule_in_few_runs) {
  subject = fails_when_large;
  fake.repeats = 5;
  search((rf_budget){.runs = 100});
  assert_saved(&outcome.findings[0], 20, 1);
  cr_assert_lt(orders, 20 + 20);
}

static const char *fails_by_shortcut(uint32_t size, const rf_order *order) {
  return size >= 5 && fake.takes_shortcuts && order->manner == RF_QUICK ? "crash" : NULL;
}

Test(search, gives_up_a_shortcut_whose_finding_is_not_real) {
  subject = fails_by_shortcut;
  fake.takes_shortcuts = true;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_CLEAN);
  cr_assert_not(fake.takes_shortcuts);
  cr_assert_eq(outcome.runs, 100);
}

static const char *needs_threads_when_small(uint32_t size, const rf_order *order) {
  if (size == 0) fake.takes_shortcuts = false;
  return fails_when_large(size, order);
}

Test(search, keeps_its_shortcut_though_a_shrunk_scenario_could_not_take_it) {
  subject = needs_threads_when_small;
  fake.takes_shortcuts = true;
  cr_assert_eq(search((rf_budget){.runs = 100}), RF_EXIT_FOUND);
  cr_assert(fake.takes_shortcuts);
}

static const char *verdict_of(uint32_t size, const char *rule, const char *build) {
  rf_named_draw draw = {.name = "size", .value = size};
  rf_loaded loaded = {.path = "a.case",
                      .parsed = {.draws = &draw, .draw_count = 1, .scheduled = true}};
  RF_SET_TEXT(loaded.parsed.rule, rule);
  RF_SET_TEXT(loaded.parsed.build, build);
  rf_replayer replayer = {.budget = &(rf_budget){.runs = RF_NO_RUN_LIMIT},
                          .output = &(rf_output){.folder = folder}};
  rf_outcome_free(&outcome);
  rf_replay(&replayer, &builds, &loaded, &outcome);
  rf_case_free(&replayer.failure);
  return json_string_value(json_object_get(outcome.more, "verdict"));
}

Test(search, tells_a_replays_verdicts_apart) {
  subject = fails_when_large;
  cr_assert_str_eq(verdict_of(30, "crash", ""), "reproduced");
  cr_assert_str_eq(verdict_of(20, "crash", ""), "failed");
  cr_assert_str_eq(verdict_of(1, "crash", ""), "passed");
  cr_assert_str_eq(verdict_of(1, "crash", "1234"), "unjudged");
}

Test(search, replays_each_file_with_the_shortcut_that_the_last_one_gave_up) {
  subject = needs_threads_when_small;
  fake.takes_shortcuts = true;
  cr_assert_str_eq(verdict_of(0, "", ""), "passed");
  cr_assert(fake.takes_shortcuts);
}
