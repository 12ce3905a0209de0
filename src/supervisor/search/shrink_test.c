// The shrinker against made-up subjects, each a predicate on a case.
#include "supervisor/search/shrink.h"

#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"

TestSuite(shrink, .timeout = 300);

static bool (*fails)(const rf_case *);
static unsigned runs, run_limit;

static bool run(rf_oracle *oracle, const rf_case *candidate, rf_witness *witness) {
  (void)oracle;
  runs++;
  if (!fails(candidate)) return false;
  *witness = (rf_witness){.found = rf_case_copy(candidate), .steps = 10};
  witness->found.fair_from = 11;
  return true;
}

static bool search(rf_oracle *oracle, const rf_case *candidate, const rf_preemption_budget *few,
                   uint32_t count, rf_witness *witness) {
  (void)oracle, (void)candidate, (void)few, (void)count, (void)witness;
  return false;
}

static const char *draw_before(const rf_oracle *oracle, const char *name) {
  (void)oracle;
  return strcmp(name, "more-items") == 0 ? "items" : NULL;
}

static double spent(const rf_oracle *oracle) {
  (void)oracle;
  return (double)runs / run_limit;
}

static rf_case shrunk(const char *lines, bool (*subject)(const rf_case *), unsigned budget) {
  char *text = rf_format("riffle-case 1\ntarget t\n%sfair 11\nend\n", lines);
  rf_witness best = {.steps = 10};
  cr_assert_eq(rf_case_parse(text, strlen(text), &best.found, &(rf_case_error){0}), RF_CASE_READ);
  free(text);
  fails = subject;
  run_limit = budget;
  rf_shrink(&(rf_oracle){run, search, draw_before, spent}, &best);
  cr_assert(subject(&best.found));
  return best.found;
}

static uint32_t drawn(const rf_case *scenario, const char *name) {
  for (uint32_t i = 0; i < scenario->draw_count; i++) {
    if (strcmp(scenario->draws[i].name, name) == 0) return scenario->draws[i].value;
  }
  return 0;
}

static bool is_large(const rf_case *scenario) {
  return drawn(scenario, "size") >= 137;
}

Test(shrink, a_size_comes_down_to_its_threshold) {
  rf_case best = shrunk("draw noise 3\ndraw size 100000\ndraw more 9\n", is_large, 10000);
  cr_expect_eq(best.draw_count, 1);
  cr_expect_eq(drawn(&best, "size"), 137);
  rf_case_free(&best);
}

static bool has_failing_source(const rf_case *scenario) {
  for (uint32_t i = 0; i < drawn(scenario, "sources"); i++) {
    char name[32];
    snprintf(name, sizeof name, "source.%u.fails", i);
    if (drawn(scenario, name) != 0) return true;
  }
  return false;
}

Test(shrink, the_item_that_matters_moves_to_the_front_of_its_list) {
  rf_case best = shrunk("draw sources 7\ndraw source.1.values 2\ndraw source.5.fails 1\n",
                        has_failing_source, 10000);
  cr_expect_eq(best.draw_count, 2);
  cr_expect_eq(drawn(&best, "sources"), 1);
  cr_expect_eq(drawn(&best, "source.0.fails"), 1);
  rf_case_free(&best);
}

static bool has_items(const rf_case *scenario) {
  return drawn(scenario, "items") + drawn(scenario, "more-items") > 0;
}

Test(shrink, a_rare_draw_gives_way_to_the_plain_one) {
  rf_case best = shrunk("draw more-items 3\n", has_items, 10000);
  cr_expect(best.draw_count == 1 && drawn(&best, "items") == 1);
  rf_case_free(&best);
}

static bool has_balance(const rf_case *scenario) {
  return drawn(scenario, "pulls") == drawn(scenario, "values") + 1;
}

Test(shrink, draws_that_prop_each_other_up_come_down_together) {
  rf_case best = shrunk("draw values 5\ndraw pulls 6\n", has_balance, 10000);
  cr_expect(best.draw_count == 1 && drawn(&best, "pulls") == 1);
  rf_case_free(&best);
}

static bool preempts_at_seven(const rf_case *schedule) {
  for (uint32_t i = 0; i < schedule->decision_count; i++) {
    if (schedule->decisions[i].point == 7) return true;
  }
  return false;
}

Test(shrink, only_the_preemption_that_matters_stays) {
  rf_case best = shrunk("preempt 0:2 lock -> 1\npreempt 1:7 unlock -> 0\ntimer 0:9 lock -> 1\n",
                        preempts_at_seven, 10000);
  cr_expect_eq(best.decision_count, 1);
  rf_case_free(&best);
}

// Thread 1 must be preempted at its 7th point, or two points later for each time that it was woken.
static bool preempts_after_its_laps(const rf_case *schedule) {
  uint32_t point = 7;
  for (uint32_t i = 0; i < schedule->decision_count; i++) {
    const rf_decision *decision = &schedule->decisions[i];
    if (decision->kind == RF_DECIDE_SPURIOUS) point += 2;
    if (decision->kind == RF_DECIDE_PREEMPT && decision->point == point) return true;
  }
  return false;
}

Test(shrink, a_needless_wakeup_goes_though_later_decisions_count_its_points) {
  rf_case best =
      shrunk("spurious 0:2 lock -> 1\nspurious 0:4 lock -> 1\npreempt 1:11 unlock -> 0\n",
             preempts_after_its_laps, 10000);
  cr_expect(best.decision_count == 1 && best.decisions[0].point == 7);
  rf_case_free(&best);
}

static bool has_pair(const rf_case *parsed) {
  const uint8_t *first = memchr(parsed->input, 0xaa, parsed->input_size);
  return first != NULL && memchr(first, 0xbb, parsed->input_size - (first - parsed->input)) != NULL;
}

Test(shrink, input_loses_every_byte_that_plays_no_part) {
  rf_case best = shrunk("input 0102bb03aa0405060708bb09aa\n", has_pair, 10000);
  cr_expect_eq(best.input_size, 2);
  rf_case_free(&best);
}

Test(shrink, it_stops_when_the_budget_is_spent) {
  rf_case best = shrunk("draw size 4000000000\n", is_large, 10);
  cr_expect_leq(runs, 10);
  cr_expect_gt(drawn(&best, "size"), 137);
  rf_case_free(&best);
}
