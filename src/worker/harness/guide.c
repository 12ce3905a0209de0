#include "worker/harness/guide.h"

#include <sys/param.h>

#include "worker/harness/input.h"
#include "worker/harness/mix.h"
#include "worker/harness/pairs.h"
#include "worker/sched/core.h"

enum { KEPT_INPUTS = 512, KEPT_BYTES = 512, SETTLED_RUNS = 1000 };

// Inputs that showed something new, the latest in place of the oldest.
static struct {
  uint8_t bytes[KEPT_BYTES];
  uint16_t size;
  rf_order cause;  // of its news; its places are 0 if that is not known
} kept[KEPT_INPUTS];
static uint32_t kept_count;

static uint32_t runs_since_news;
static uint32_t chosen = RF_ANY_STRATEGY;

static bool is_guided(void) {
  const rf_job *job = &rf_share->job;
  return job->strategy == RF_ANY_STRATEGY && !job->no_feedback && !job->keep_scenario &&
         job->preemption_budget.steps == 0 && job->kind != RF_JOB_STRESS;
}

// When nothing has been new for long, for the number of pairs, most runs are spared the cost.
static bool is_resting(void) {
  uint32_t pair_count = 0;
  rf_pairs(&pair_count);
  uint32_t patience = 256 + 64 * pair_count;
  uint32_t one_in = runs_since_news / 16 < patience ? 8 : 64;
  return runs_since_news > patience && runs_since_news % one_in != 0;
}

// Only a run's first steps are logged, so in far longer runs the pairs say little.
static bool sees_enough(void) {
  return rf_share->tally.steps <= rf_share->tally.runs * 2 * RF_MAX_TOUCHES;
}

uint32_t rf_guide_strategy(void) {
  if (!is_guided() || is_resting()) return chosen = RF_ANY_STRATEGY;
  uint32_t pair_count = 0;
  rf_pairs(&pair_count);
  return chosen = rf_mix_next(pair_count > 0 && sees_enough());
}

static bool is_near(const rf_pair *pair, const rf_pair *other) {
  for (int side = RF_FIRST; side <= RF_THEN; side++) {
    uint16_t place = other->places[side];
    uint16_t next = rf_place_after(place);
    if (pair->places[RF_FIRST] == next || pair->places[RF_THEN] == next) return true;
  }
  return pair->places[RF_FIRST] == other->places[RF_THEN];
}

// The less a pair has been shown or tried, the likelier. So is one that could follow on `after`.
static rf_pair *choose_pair(rf_random *dice, const rf_pair *after) {
  static float sums[RF_MOST_PAIRS];
  uint32_t count = 0;
  rf_pair *pairs = rf_pairs(&count);
  float total = 0;
  for (uint32_t i = 0; i < count; i++) {
    float weight = 1 / (float)(1 + pairs[i].shown + pairs[i].tried);
    weight *= weight * weight;
    if (after != NULL && is_near(&pairs[i], after)) weight *= 8;
    sums[i] = total += weight;
  }
  float ticket = total * (float)rf_random_below(dice, 1 << 24) / (1 << 24);
  uint32_t at = 0;
  while (at + 1 < count && sums[at] <= ticket) at++;
  pairs[at].tried++;
  return &pairs[at];
}

// Half of the time, a place that is visited often is steered at a later visit.
static rf_order order_for(rf_random *dice, const rf_pair *pair) {
  uint8_t side = (uint8_t)rf_random_below(dice, 2);
  uint8_t lateness = rf_random_below(dice, 2) == 0 ? 0 : MIN(pair->visits[side], RF_MOST_LATENESS);
  return (rf_order){{pair->places[RF_FIRST], pair->places[RF_THEN]}, side, lateness};
}

static void add_order(rf_random *dice, rf_orders *orders, rf_order order) {
  uint32_t at = 0;
  while (at < orders->count && (orders->items[at].places[RF_FIRST] != order.places[RF_FIRST] ||
                                orders->items[at].places[RF_THEN] != order.places[RF_THEN])) {
    at++;
  }
  if (at == RF_MAX_ORDERS) at = rf_random_below(dice, RF_MAX_ORDERS);
  orders->items[at] = order;
  orders->count = MAX(orders->count, at + 1);
}

size_t rf_guide_steer(rf_random *dice, uint8_t *input, size_t max_size) {
  const rf_pair *pair = choose_pair(dice, NULL);
  const __typeof__(*kept) *parent = &kept[pair->witness];
  size_t size = rf_input_generate(dice, RF_STRATEGY_RANDOM, input, max_size);
  if (size < RF_INPUT_HEADER_BYTES) return size;
  // A new scenario is the better bet, until there has been time to find rare ones.
  if (rf_random_below(dice, 2 * SETTLED_RUNS) < MIN(rf_share->tally.runs, SETTLED_RUNS)) {
    size_t from = rf_random_below(dice, 4) == 0 ? 0 : RF_SCHEDULE_BYTES;
    for (size_t i = from; i < MIN(size, parent->size); i++) input[i] = parent->bytes[i];
  }

  rf_orders inherited = rf_input_schedule(parent->bytes, parent->size).search.orders;
  if (parent->cause.places[RF_FIRST] != 0) add_order(dice, &inherited, parent->cause);
  rf_orders orders = {0};
  for (uint32_t i = 0; i < inherited.count; i++) {
    if (rf_random_below(dice, 4) != 0) add_order(dice, &orders, inherited.items[i]);
  }
  do {
    add_order(dice, &orders, order_for(dice, pair));
  } while (rf_random_below(dice, 5) < 2 && (pair = choose_pair(dice, pair)) != NULL);
  rf_input_steer(input, &orders);
  return size;
}

static void keep(const rf_draw_source *source, const rf_pair *cause) {
  __typeof__(*kept) *slot = &kept[kept_count++ % KEPT_INPUTS];
  slot->size = (uint16_t)MIN(source->input_size, KEPT_BYTES);
  for (size_t i = 0; i < slot->size; i++) slot->bytes[i] = source->input[i];
  slot->cause = (rf_order){0};
  // In the first run every place is new.
  if (cause == NULL || kept_count == 1) return;
  slot->cause = (rf_order){.places = {cause->places[RF_FIRST], cause->places[RF_THEN]}};
}

void rf_guide_learn(const rf_run_plan *plan) {
  uint32_t strategy = chosen;
  chosen = RF_ANY_STRATEGY;
  bool is_spared = is_resting();
  runs_since_news++;
  if (is_spared || !is_guided() || plan->source.named || plan->policy == NULL) return;
  rf_news news = rf_pairs_learn(&rf_share->record.log, kept_count % KEPT_INPUTS);
  if (strategy != RF_ANY_STRATEGY) rf_mix_reward(strategy, news.rarity);
  if (!news.is_new) return;
  runs_since_news = 0;
  keep(&plan->source, news.cause);
}
