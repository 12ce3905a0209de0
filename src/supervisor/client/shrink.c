#include "supervisor/client/shrink.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

enum { MAX_TRIES = 12 };
static const double default_time_s = 120;

typedef struct {
  const rf_client *client;
  const char *rule;
  uint32_t tries;  // of each candidate
  double end_s;
  rf_scene best;
  // One round: the candidates, boldest first, until one of them fails.
  rf_scene *candidates;
  size_t candidate_count;
  uint64_t started;
  bool improved;
} shrinker;

static uint64_t weight(const rf_scene *scene) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < scene->draws.count; i++) sum += scene->draws.items[i].value;
  return (uint64_t)scene->plan.chunk_count << 40 | (uint64_t)scene->draws.count << 20 | sum;
}

static void propose(shrinker *s, const rf_scene_draws *draws) {
  rf_scene scene = rf_scene_named(draws, &s->client->settings);
  if (weight(&scene) >= weight(&s->best)) return;
  for (size_t i = 0; i < s->candidate_count; i++) {
    if (memcmp(&s->candidates[i].draws, &scene.draws, sizeof scene.draws) == 0) return;
  }
  s->candidates = rf_grow(s->candidates, s->candidate_count, sizeof scene);
  s->candidates[s->candidate_count++] = scene;
}

// Keeps the chunks whose bits are set, and numbers them afresh. Their draws are KIND.INDEX.REST.
static void propose_chunks(shrinker *s, unsigned kept) {
  if (kept == 0) return;
  rf_scene_draws draws = {0};
  for (uint32_t i = 0; i < s->best.draws.count; i++) {
    const rf_named_draw *draw = &s->best.draws.items[i];
    const char *dot = strchr(draw->name, '.');
    char *rest = NULL;
    unsigned long index = dot != NULL ? strtoul(dot + 1, &rest, 10) : 0;
    if (dot == NULL || rest == dot + 1) {
      rf_scene_draws_set(&draws, draw->value, "%s", draw->name);
    } else if (kept >> index & 1) {
      rf_scene_draws_set(&draws, draw->value, "%.*s.%d%s", (int)(dot - draw->name), draw->name,
                         __builtin_popcount(kept & ((1U << index) - 1)), rest);
    }
  }
  rf_scene_draws_set_chunks(&draws, (uint32_t)__builtin_popcount(kept));
  propose(s, &draws);
}

static void propose_value(shrinker *s, uint32_t index, uint32_t value) {
  rf_scene_draws draws = s->best.draws;
  draws.items[index].value = value;
  propose(s, &draws);
}

static void list_candidates(shrinker *s) {
  uint32_t chunks = s->best.plan.chunk_count;
  const rf_scene_draws *draws = &s->best.draws;
  for (uint32_t i = 0; i < chunks; i++) propose_chunks(s, 1U << i);
  for (uint32_t i = 1; i < chunks; i++) propose_chunks(s, 1U | 1U << i);
  for (uint32_t i = 0; i < chunks; i++) propose_chunks(s, ((1U << chunks) - 1) & ~(1U << i));
  for (uint32_t i = 0; i < draws->count; i++) propose_value(s, i, 0);
  for (uint32_t i = 0; i < draws->count; i++) {
    // A lower kind of fault is a different one, not a smaller one.
    const rf_named_draw *draw = &draws->items[i];
    bool is_amount = rf_ends_with(draw->name, ".hits") || strcmp(draw->name, "close-after") == 0;
    if (is_amount) propose_value(s, i, draw->value - 1);
  }
}

static bool next_candidate(void *context, rf_scene *scene, uint64_t *ticket) {
  shrinker *s = context;
  if (s->started == s->candidate_count * s->tries || rf_now_s() > s->end_s) return false;
  *ticket = s->started++ / s->tries;
  *scene = s->candidates[*ticket];
  return true;
}

static bool take_candidate(void *context, rf_visit *visit, uint64_t ticket) {
  shrinker *s = context;
  if (rf_visit_find(visit, s->rule) != NULL && weight(&visit->scene) < weight(&s->best)) {
    s->best = s->candidates[ticket];
    s->improved = true;
  }
  rf_visit_free(visit);
  return !s->improved;
}

static bool shrink_once(shrinker *s) {
  char size[96];
  rf_scene_describe(&s->best, size, sizeof size);
  rf_progress("shrinking %s: %s", s->rule, size);
  s->candidate_count = s->started = 0;
  s->improved = false;
  list_candidates(s);
  rf_crew_run(s->client, &(rf_crew_orders){s, next_candidate, take_candidate});
  free(s->candidates);
  s->candidates = NULL;
  return s->improved;
}

// Enough to see it about three times, at the rate at which it has shown so far.
static uint32_t tries_for(const rf_repeats *repeats, const char *rule) {
  uint32_t failures = rf_repeats_failures(repeats, rule);
  uint32_t tries = failures == 0 || failures == repeats->count ? 1 : 3 * repeats->count / failures;
  return tries < MAX_TRIES ? tries : MAX_TRIES;
}

bool rf_shrink_scene(const rf_client *client, const char *rule, double time_s,
                     rf_repeats *repeats) {
  if (time_s < 0) time_s = default_time_s;
  shrinker s = {.client = client,
                .rule = rule,
                .tries = tries_for(repeats, rule),
                .end_s = rf_now_s() + time_s,
                .best = repeats->visits[0]->scene};
  bool smaller = false;
  while (shrink_once(&s)) smaller = true;
  if (rf_now_s() > s.end_s) rf_say("note: shrinking stopped after %g s\n", time_s);
  if (!smaller) return false;

  // A smaller case that seldom fails is a worse one.
  rf_repeats again = {0};
  rf_repeat(client, &s.best, repeats->count, &again);
  bool holds = 2 * rf_repeats_failures(&again, rule) >= rf_repeats_failures(repeats, rule);
  rf_repeats_free(holds ? repeats : &again);
  if (holds) *repeats = again;
  return holds;
}
