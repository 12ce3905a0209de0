// Each stream rule where it fires, beside the near misses where it must not.
#include <criterion/criterion.h>
#include <riffle/subject.h>
#include <stdio.h>
#include <string.h>

#include "suite/stream/rules/script_test.h"

TestSuite(stream_rules, .timeout = 60);

#define BREAKS(rules, traits, values, script)                                        \
  cr_expect_str_eq(rf_play(traits, values, script), rules, "%s: got \"%s\"", script, \
                   rf_play(traits, values, script))
#define PASSES(traits, values, script) BREAKS("", traits, values, script)

Test(stream_rules, a_terminal_may_not_overtake_an_earlier_future) {
  BREAKS("terminal-overtakes", 0, 0, "pull, pull, end 2, end 1");
  BREAKS("terminal-overtakes", 0, 0, "pull, pull, fails 0 7, error 2 7");
  BREAKS("terminal-overtakes", 0, 0, "pull, pull, settle 2, ends 0");
  PASSES(0, 0, "pull, pull, settle 1, end 2, end 1");
  PASSES(0, 0, "begin, pull, return 1, end 2, end 1");
  PASSES(0, 0, "pull, pull, fails 0 7, error 1 7");
  PASSES(0, 2, "pull, pull, gives 0 1, gives 0 2, value 2 2, value 1 1");
}

Test(stream_rules, overtaking_is_graver_when_the_overtaken_future_carries_the_error) {
  const char *script = "pull, pull, fails 0 7, end 2, error 1 7";
  cr_expect_not_null(strstr(rf_play(0, 0, script), "terminal-overtakes/error"));
  BREAKS("terminal-overtakes", 0, 0, "pull, pull, pull, fails 0 7, error 1 7, end 3, end 2");
}

Test(stream_rules, a_failure_must_arrive_before_the_end_or_beside_it) {
  BREAKS("error-lost", 0, 0, "fails 0 7, pull, end 1");
  BREAKS("error-lost", 0, 0, "fails 0 7, pull, end 1, pull, error 2 7");
  BREAKS("error-lost", 0, 0, "pull, end 1, fails 0 7");
  PASSES(0, 0, "fails 0 7, pull, error 1 7, pull, end 2");
  PASSES(0, 0, "fails 0 7, begin, pull, return 1, end 1, error 2 7");
  PASSES(0, 0, "pull, fails 0 7, close, end 1");
}

Test(stream_rules, cancellation_is_a_failure_unless_it_races_the_end) {
  BREAKS("error-lost", 0, 1, "pull, cancel, end 1");
  BREAKS("error-lost", 0, 2,
         "cancel, pull, gives 0 1, value 1 1, pull, gives 0 2, value 2 2, pull, end 3");
  PASSES(0, 1, "pull, cancel, gives 0 1, value 1 1, pull, end 2");
  PASSES(0, 1, "pull, cancel, error 1 125");
  PASSES(0, 1, "pull, cancel, fails 0 7, error 1 7");
}

Test(stream_rules, close_may_look_like_the_end_unless_the_subject_promises_an_error) {
  BREAKS("error-lost", RF_TRAIT_FAILS_AT_CLOSE, 1, "pull, close, end 1");
  PASSES(0, 1, "pull, close, end 1");
  PASSES(RF_TRAIT_FAILS_AT_CLOSE, 1, "pull, pull, close, error 1 125, end 2");
  PASSES(RF_TRAIT_FAILS_AT_CLOSE, 1, "pull, pull, gives 0 1, value 1 1, close, end 2");
}

Test(stream_rules, an_error_may_displace_earlier_values_unless_the_subject_fails_in_order) {
  const char *script = "pull, gives 0 1, fails 0 7, error 1 7, audit";
  BREAKS("value-lost", RF_TRAIT_FAILS_IN_ORDER, 1, script);
  PASSES(0, 1, script);
  PASSES(RF_TRAIT_FAILS_IN_ORDER, 1,
         "pull, pull, gives 0 1, fails 0 7, value 1 1, error 2 7, audit");
  PASSES(RF_TRAIT_FAILS_IN_ORDER, 1, "pull, gives 0 1, fails 0 125, close, error 1 125, audit");
}

Test(stream_rules, only_one_error_may_arrive) {
  const char *script = "pull, pull, fails 0 7, error 1 7, error 2 7";
  BREAKS("error-repeated", 0, 0, script);
  PASSES(RF_TRAIT_CONTINUES_AFTER_ERROR, 0, script);
  PASSES(0, 0, "pull, pull, fails 0 7, fails 0 8, error 1 8, end 2");
}

Test(stream_rules, an_error_must_keep_its_cause) {
  BREAKS("error-invented", 0, 0, "pull, fails 0 7, error 1 8");
  BREAKS("error-invented", 0, 0, "pull, error 1 125");
  BREAKS("error-invented", 0, 0, "pull, error 1 12");
  PASSES(0, 0, "pull, close, error 1 125");
}

Test(stream_rules, every_value_arrives_unless_something_failed) {
  BREAKS("value-lost", 0, 1, "pull, gives 0 1, ends 0, end 1");
  BREAKS("value-lost", 0, 1, "pull, end 1");
  PASSES(0, 1, "pull, gives 0 1, fails 0 7, error 1 7, pull, end 2");
  PASSES(0, 1, "begin, pull, return 1, gives 0 1, end 1, value 2 1");
}

Test(stream_rules, a_value_arrives_no_more_often_than_it_was_given) {
  BREAKS("value-repeated", 0, 2, "pull, pull, gives 0 1, gives 0 2, value 1 1, value 2 1");
  BREAKS("value-repeated", 0, 2, "pull, gives 0 1, value 1 2");
  PASSES(0, 2, "pull, pull, gives 0 1, gives 0 2, value 1 1, value 2 2");
}

Test(stream_rules, one_sources_values_keep_their_order_by_pull) {
  BREAKS("value-misordered", 0, 2, "pull, pull, gives 0 1, gives 0 2, value 1 2, value 2 1");
  BREAKS("value-misordered", 0, 2, "pull, pull, gives 0 1, gives 0 2, value 2 1, value 1 2");
  PASSES(0, 2, "begin, pull, return 1, gives 0 1, gives 0 2, value 1 2, value 2 1");
}

Test(stream_rules, only_an_ordered_operator_keeps_the_order_of_sources) {
  const char *script =
      "pull, pull, opens 1, gives 1 1, ends 1, opens 2, gives 2 2, value 1 2, value 2 1";
  BREAKS("value-misordered", RF_TRAIT_KEEPS_SOURCE_ORDER, 2, script);
  PASSES(0, 2, script);
}

Test(stream_rules, no_value_follows_a_terminal) {
  const char *after_error = "gives 0 1, fails 0 7, pull, error 1 7, pull, value 2 1";
  BREAKS("value-after-terminal", 0, 1, after_error);
  PASSES(RF_TRAIT_CONTINUES_AFTER_ERROR, 1, after_error);
  BREAKS("value-lost value-after-terminal", RF_TRAIT_CONTINUES_AFTER_ERROR, 1,
         "gives 0 1, pull, end 1, pull, value 2 1");
  PASSES(0, 1, "gives 0 1, fails 0 7, begin, pull, return 1, error 1 7, value 2 1");
}

Test(stream_rules, every_future_completes) {
  BREAKS("future-abandoned", 0, 0, "pull, ends 0, stuck");
  BREAKS("future-abandoned", 0, 0, "pull, close, closed, audit");
  BREAKS("future-abandoned", 0, 0, "pull, settle 1, audit");
  PASSES(0, 0, "pull, ask 0, stuck");
  PASSES(0, 0, "pull, end 1, audit");
}

Test(stream_rules, no_future_completes_twice) {
  BREAKS("future-completed-twice", 0, 0, "pull, end 1, end 1");
  BREAKS("future-completed-twice", 0, 1, "pull, gives 0 1, value 1 1, settle 1, audit");
  PASSES(0, 0, "pull, settle 1, quiet, end 1, audit");
}

Test(stream_rules, a_terminal_waits_for_the_operators_requests) {
  const char *at_error = "pull, opens 1, ask 1, fails 0 7, error 1 7";
  BREAKS("terminal-too-early", 0, 0, at_error);
  BREAKS("terminal-too-early", RF_TRAIT_ENDS_WITH_REQUESTS, 0, at_error);
  PASSES(RF_TRAIT_FAILS_WITH_REQUESTS, 0, at_error);
  BREAKS("terminal-too-early", RF_TRAIT_FAILS_WITH_REQUESTS, 0, "pull, ask 0, end 1");
  BREAKS("terminal-too-early", 0, 0, "pull, ask 0, settle 1, ends 0");
  PASSES(RF_TRAIT_ENDS_WITH_REQUESTS, 0, "pull, ask 0, end 1");
  PASSES(0, 0, "pull, ends 0, settle 1, ask 0, end 1");
}

Test(stream_rules, nothing_works_once_close_has_completed) {
  BREAKS("work-after-close", 0, 0, "close, closed, ask 0");
  BREAKS("work-after-close", 0, 0, "ask 0, close, closed");
  BREAKS("work-after-close", 0, 0, "pull, close, closed, end 1");
  BREAKS("work-after-close", 0, 0, "pull, linger 1, close, closed");
  BREAKS("work-after-close", 0, 1, "gives 0 1, map, close, closed");
  BREAKS("work-after-close", 0, 0, "shut 0, ask 0");
  PASSES(0, 1, "pull, gives 0 1, map, ask 0, close, ends 0, mapped 1, end 1, closed");
}

Test(stream_rules, close_frees_values_and_closes_sources_if_it_says_so) {
  BREAKS("work-after-close", RF_TRAIT_DROPS_VALUES, 1, "gives 0 1, close, closed");
  PASSES(RF_TRAIT_DROPS_VALUES, 1, "gives 0 1, close, drop 1, closed");
  PASSES(RF_TRAIT_DROPS_VALUES, 1, "pull, gives 0 1, value 1 1, close, closed");
  BREAKS("work-after-close", RF_TRAIT_CLOSES_SOURCES, 0, "opens 1, close, shut 0, closed");
  PASSES(RF_TRAIT_CLOSES_SOURCES, 0, "opens 1, close, shut 0, shut 1, closed");
}

Test(stream_rules, a_value_is_freed_once) {
  BREAKS("leak", RF_TRAIT_DROPS_VALUES, 1, "gives 0 1, audit");
  BREAKS("memory-error", RF_TRAIT_DROPS_VALUES, 1, "gives 0 1, drop 1, drop 1");
  BREAKS("memory-error", RF_TRAIT_DROPS_VALUES, 1, "pull, gives 0 1, value 1 1, drop 1, audit");
  PASSES(RF_TRAIT_DROPS_VALUES, 1, "gives 0 1, drop 1, audit");
}

Test(stream_rules, pulls_of_a_source_overlap_only_where_allowed) {
  BREAKS("pull-overlaps", 0, 0, "ask 0, ask 0");
  BREAKS("pull-overlaps", RF_TRAIT_READS_AHEAD, 0, "enter 0, ask 0");
  PASSES(RF_TRAIT_READS_AHEAD, 0, "ask 0, ask 0");
  PASSES(0, 0, "ask 0, ends 0, ask 0");
}

Test(stream_rules, subscriptions_and_buffers_stay_within_bounds) {
  BREAKS("bound-exceeded", 0, 0, "opens 1, opens 2");
  PASSES(0, 0, "opens 1, ends 1, opens 2");
  BREAKS("bound-exceeded", 0, 3, "pull, gives 0 1, gives 0 2, gives 0 3");
  PASSES(0, 3, "pull, pull, gives 0 1, gives 0 2, gives 0 3");
}

Test(stream_rules, under_demand_no_slot_stays_empty) {
  uint32_t merges = RF_TRAIT_FILLS_SLOTS | RF_TRAIT_FLATTENS;
  BREAKS("slot-lost", merges, 0, "pull, opens 1, ends 1, quiet");
  BREAKS("slot-lost", merges, 0, "pull, opens 1, ends 1, stuck");
  PASSES(merges, 0, "pull, opens 1, quiet");
  PASSES(merges, 0, "opens 1, ends 1, quiet");
  PASSES(merges, 0, "pull, opens 1, ends 1, ask 0, quiet");
  PASSES(merges, 0, "pull, opens 1, fails 1 7, quiet");
  PASSES(merges, 0, "pull, ends 0, quiet");
}

Test(stream_rules, a_stream_that_fills_its_slots_stays_ahead_once_it_is_pulled) {
  uint32_t ahead = RF_TRAIT_FILLS_SLOTS | RF_TRAIT_READS_AHEAD;
  BREAKS("slot-lost", ahead, 2, "pull, gives 0 1, value 1 1, quiet");
  PASSES(RF_TRAIT_READS_AHEAD, 2, "pull, gives 0 1, value 1 1, quiet");
  PASSES(ahead, 2, "pull, gives 0 1, ask 0, value 1 1, quiet");
  PASSES(ahead, 0, "pull, ends 0, quiet");
  PASSES(ahead, 2, "quiet");
}

Test(stream_rules, ready_answers_take_constant_stack) {
  BREAKS("stack-grows", 0, 0, "recurse 0");
  PASSES(0, 0, "loop 0");
}

// `before`, then 40 sound values from source 2, then `after`.
static const char *far_apart(const char *before, const char *after) {
  static char script[4096];
  int at = snprintf(script, sizeof script, "%s", before);
  for (int i = 0; i < 40; i++) {
    at += snprintf(script + at, sizeof script - (size_t)at, ", pull, gives 2 %d, value %d %d",
                   i + 3, i + 2, i + 3);
  }
  snprintf(script + at, sizeof script - (size_t)at, ", %s", after);
  return script;
}

static bool breaks(const char *rule, const char *script) {
  return strstr(rf_play(0, 42, script), rule) != NULL;
}

Test(stream_rules, disorder_shows_however_many_values_of_other_sources_lie_between) {
  const char *rule = "value-misordered";
  cr_expect(breaks(rule, far_apart("pull, gives 1 1, gives 1 2, value 1 2", "pull, value 42 1")));
  cr_expect(breaks(rule, far_apart("pull, gives 1 1, gives 1 2", "pull, value 42 1, value 1 2")));
  cr_expect_not(
      breaks(rule, far_apart("pull, gives 1 1, gives 1 2", "pull, value 42 2, value 1 1")));
}

Test(stream_rules, a_value_may_not_follow_a_terminal_however_many_pulls_lie_between) {
  char script[1024] = "gives 0 1, pull, end 1", *end = script + strlen(script);
  for (int i = 0; i < 40; i++) end = stpcpy(end, ", pull");
  stpcpy(end, ", value 41 1");
  cr_expect(breaks("value-after-terminal", script));
}
