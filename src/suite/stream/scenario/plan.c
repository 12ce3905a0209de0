#include "suite/stream/scenario/plan.h"

#include <stdio.h>

#include "worker/harness/harness.h"

// A flood must outlast the stack check's first verdict. A long one overflows a real stack.
enum { SHORT_FLOOD = 66, MAX_FLOOD_THOUSANDS = 10, FLOOD_ONE_IN = 64 };
// Answers past these are ready, so that a flood does not wait on threads.
enum { TIMED_ANSWERS = 12, ALL_READY = (531441 - 1) / 2, ALL_HELD = 531441 - 1, MIXED = 3 };

rf_timing rf_timing_at(uint32_t timings, uint32_t index) {
  if (index >= TIMED_ANSWERS) return RF_READY;
  for (; index > 0; index--) timings /= 3;
  return (rf_timing)(timings % 3);
}

static uint32_t largest_mix(uint32_t answers) {
  uint32_t mixes = 1;
  for (uint32_t i = 0; i < answers && i < TIMED_ANSWERS; i++) mixes *= 3;
  return mixes - 1;
}

static void note_holds(rf_stream_plan *plan, uint32_t timings) {
  for (; timings > 0; timings /= 3) plan->holds |= timings % 3 == RF_HELD;
}

// `timing` is 0 for later, 1 for ready, 2 for held, and 3 for a digit each in `mix`.
static uint32_t draw_timings(rf_stream_plan *plan, const char *name, uint32_t answers) {
  static const uint32_t alike[] = {[RF_LATER] = 0, [RF_READY] = ALL_READY, [RF_HELD] = ALL_HELD};
  uint32_t timing = rf_draw_rare(2, MIXED, "%s.timing", name);
  uint32_t timings =
      timing == MIXED ? rf_draw(largest_mix(answers), "%s.mix", name) : alike[timing];
  note_holds(plan, timings);
  return timings;
}

static uint32_t draw_flood(const char *name) {
  if (!rf_draw_rare(FLOOD_ONE_IN, 1, "%s.flood", name)) return 0;
  // libFuzzer would keep coming back to a long one, for the sake of its edge counts.
  uint32_t one_in = rf_is_stress() ? FLOOD_ONE_IN : UINT32_MAX;
  uint32_t thousands = rf_draw_rare(one_in, MAX_FLOOD_THOUSANDS, "%s.flood-thousands", name);
  return thousands > 0 ? 1000 * thousands : SHORT_FLOOD;
}

static void draw_source(rf_stream_plan *plan, uint32_t index, uint32_t traits) {
  static const char *const names[RF_MAX_SOURCES] = {"source.0", "source.1", "source.2", "source.3",
                                                    "source.4", "source.5", "source.6", "source.7"};
  rf_script *script = &plan->sources[index];
  bool is_alone = !(traits & RF_TRAIT_FLATTENS);
  if (index == 0) script->ready_first = draw_flood(names[index]);
  script->count = rf_draw(is_alone ? 6 : 3, "source.%u.values", index);
  // The first fails in half of all runs, or the smallest scenarios would seldom have a failure.
  script->fails =
      index == 0 ? rf_draw(1, "source.0.fails") : rf_draw_rare(2, 1, "source.%u.fails", index);
  if (script->fails && is_alone && (traits & RF_TRAIT_READS_AHEAD)) {
    script->fails_again = rf_draw_rare(3, 1, "source.%u.fails-again", index);
  }
  script->timings = draw_timings(plan, names[index], script->count + 1);
  script->first_value = plan->value_count + 1;
  plan->value_count += script->ready_first + script->count + script->fails_again;
}

static void draw_sources(rf_stream_plan *plan, uint32_t traits) {
  rf_script *outer = &plan->outer;
  outer->count = 1;
  if (traits & RF_TRAIT_FLATTENS) {
    outer->count = rf_draw_some(RF_MAX_SOURCES / 2, "sources");
    if (outer->count == RF_MAX_SOURCES / 2)
      outer->count += rf_draw_rare(2, outer->count, "more-sources");
    outer->ready_first = draw_flood("outer");
    outer->fails = rf_draw_rare(3, 1, "outer.fails");
    outer->timings = draw_timings(plan, "outer", outer->count + 1);
  }
  for (uint32_t i = 0; i < outer->count; i++) draw_source(plan, i, traits);
}

static void draw_map(rf_stream_plan *plan, rf_map_plan *map, const char *prefix) {
  uint32_t values = plan->value_count;
  if (values == 0) return;
  char name[24];
  (void)snprintf(name, sizeof name, "%smap", prefix);
  map->timings = draw_timings(plan, name, values);
  map->fails_at = rf_draw_rare(3, values, "%s.fails-at", name);
  if (map->fails_at) map->also_fails_at = rf_draw_rare(3, values, "%s.also-fails-at", name);
}

static void draw_operators(rf_stream_plan *plan, const rf_subject *subjects, uint32_t count) {
  static const char *const prefixes[RF_MAX_OPERATORS] = {"stage.1.", "stage.2.", "stage.3.",
                                                         "stage.4."};
  for (uint32_t i = 0; i < count; i++) {
    const char *prefix = count > 1 ? prefixes[i] : "";
    uint32_t most = subjects[i].max_limit;
    plan->limits[i] = 1 + (most > 1 ? rf_draw(most - 1, "%sextra-limit", prefix) : 0);
    if (subjects[i].traits & RF_TRAIT_MAPS) draw_map(plan, &plan->maps[i], prefix);
  }
}

static void draw_pulls(rf_consumer_plan *consumer, uint32_t traits) {
  consumer->in_flight = 1;
  if (traits & RF_TRAIT_PULLS_IN_FLIGHT) {
    consumer->in_flight += rf_draw(3, "consumer.extra-in-flight");
  }
  if (traits & RF_TRAIT_PULLS_FROM_CALLBACKS) {
    consumer->pulls_in_callback = rf_draw_rare(4, 1, "consumer.pulls-in-callback");
    consumer->blocks_in_callback = rf_draw_rare(4, 1, "consumer.blocks-in-callback");
  }
  if ((traits & RF_TRAIT_CONCURRENT_PULLS) && consumer->in_flight > 1) {
    consumer->has_second_thread = rf_draw_rare(3, 1, "consumer.second-thread");
  }
  consumer->pulls_after_terminal = rf_draw_rare(3, 2, "consumer.pulls-after-terminal");
  // A consumer that races the workers waits for them, so they must not wait for it.
  bool may_race = !(traits & RF_TRAIT_WAITS_IN_ANSWERS);
  if (may_race) consumer->pace = (rf_pace)rf_draw(RF_RACES_FAILURES, "consumer.races-terminals");
  if (consumer->pace != RF_EAGER) return;
  if (may_race && rf_draw_rare(6, 1, "consumer.races-answers")) {
    consumer->pace = RF_RACES_ANSWERS;
  } else if (rf_draw_rare(3, 1, "consumer.slow")) {
    consumer->pace = RF_SLOW;
  }
}

static void draw_consumer(rf_stream_plan *plan, const rf_subject *subjects, uint32_t count) {
  const rf_subject *last = &subjects[count - 1];
  uint32_t pulls = plan->value_count + 3;
  bool can_cancel = false;
  for (uint32_t i = 0; i < count; i++) can_cancel |= subjects[i].cancel != NULL;
  draw_pulls(&plan->consumer, last->traits);
  if (can_cancel) plan->consumer.cancel_pull = rf_draw_rare(2, pulls, "consumer.cancels-at");
  if (last->close) plan->consumer.close_pull = rf_draw_rare(5, pulls, "consumer.closes-at");
}

static void draw_faults(rf_stream_plan *plan, const rf_subject *subjects, uint32_t count) {
  uint32_t all = UINT32_MAX;
  uint32_t any = 0;
  for (uint32_t i = 0; i < count; i++) {
    all &= subjects[i].traits;
    any |= subjects[i].traits;
  }
  if (all & RF_TRAIT_SURVIVES_NO_MEMORY) {
    uint32_t likely = count * (8 + 5 * plan->value_count) + 5 * plan->outer.count;
    plan->failing_allocation = rf_draw_rare(8, likely, "allocation.fails-at");
  }
  if (any & RF_TRAIT_SURVIVES_NO_THREAD) {
    plan->failing_thread = rf_draw_rare(16, 3, "thread.fails-at");
  }
  if (subjects[0].traits & RF_TRAIT_CLOSES_SOURCES) {
    plan->closes_late = rf_draw_rare(4, 1, "sources-close-late");
  }
}

// Races in close need work in flight, which a close at any pull seldom finds.
static void draw_busy_close(rf_consumer_plan *consumer, const rf_subject *last) {
  if (!last->close || !(last->traits & RF_TRAIT_PULLS_IN_FLIGHT)) return;
  uint32_t pulls = rf_draw_rare(8, 3, "consumer.closes-in-flight");
  if (pulls == 0) return;
  consumer->in_flight = pulls + 1;
  consumer->close_pull = pulls + 2;
}

void rf_draw_stream_plan(rf_stream_plan *plan, const rf_subject *subjects, uint32_t count) {
  *plan = (rf_stream_plan){0};
  draw_sources(plan, subjects[0].traits);
  draw_operators(plan, subjects, count);
  draw_consumer(plan, subjects, count);
  draw_faults(plan, subjects, count);
  plan->threads = rf_draw_threads(3);
  plan->newest_first = rf_draw_rare(4, 1, "workers.newest-first");
  draw_busy_close(&plan->consumer, &subjects[count - 1]);
  if (subjects[count - 1].traits & RF_TRAIT_CLOSES_FROM_CALLBACKS) {
    plan->consumer.closes_in_callback = rf_draw_rare(4, 1, "consumer.closes-in-callback");
  }
}
