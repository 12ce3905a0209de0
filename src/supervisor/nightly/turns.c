// The searches of a night, and each one's share of the time.
#include <inttypes.h>
#include <math.h>

#include "supervisor/nightly/night.h"

// Every entry has its turn this often, so a job that is cut short has tried them all.
enum { ROUND_S = 1200, MOST_USUAL_JOBS = 64, MOST_THREADS = 64, PINNED_THREADS = 8 };
static const double minimising_share = 0.05, shortest_turn_s = 0.05;

typedef struct {
  const rf_entry *entry;
  unsigned weight;
  bool is_stress;
  int threads;  // in each pool, or 0 for pools of random size
  bool is_pinned;
} turn;

typedef struct {
  turn *items;
  size_t count;
  double weight;
} round_of_turns;

static cpu_set_t own_cores(void) {
  cpu_set_t cores = {0};
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) CPU_SET(0, &cores);
  return cores;
}

static int count_cores(void) {
  cpu_set_t cores = own_cores();
  return CPU_COUNT(&cores);
}

static cpu_set_t one_core(rf_random *dice) {
  cpu_set_t cores = own_cores();
  uint32_t chosen = rf_random_below(dice, (uint32_t)CPU_COUNT(&cores));
  for (size_t core = 0, seen = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, &cores) && seen++ != chosen) CPU_CLR(core, &cores);
  }
  return cores;
}

static void add(round_of_turns *round, turn added) {
  added.weight *= added.entry->weight;
  round->items = rf_grow(round->items, round->count, sizeof added);
  round->items[round->count++] = added;
  round->weight += added.weight;
}

// An entry's turns weigh 10 in all, and a parser's 2. Stress comes last, as it finds the least.
static round_of_turns plan_round(const rf_plan_file *plan) {
  round_of_turns round = {0};
  const rf_entry *end = plan->entries + plan->count;
  for (const rf_entry *each = plan->entries; each < end; each++) {
    const rf_target *target = each->target;
    if (each->is_canary || (target != NULL && !target->can_fuzz)) continue;
    add(&round, (turn){each, .weight = target == NULL ? 10 : target->is_parser ? 2 : 6});
  }
  int crowd = 4 * count_cores() < MOST_THREADS ? 4 * count_cores() : MOST_THREADS;
  for (const rf_entry *each = plan->entries; each < end; each++) {
    if (each->is_canary || each->target == NULL || !each->target->can_stress) continue;
    add(&round, (turn){each, 2, .is_stress = true});
    add(&round, (turn){each, 1, .is_stress = true, .threads = crowd});
    add(&round, (turn){each, 1, .is_stress = true, .threads = PINNED_THREADS, .is_pinned = true});
  }
  return round;
}

static void add_workers(const rf_night_settings *settings, const turn *next, rf_words *options) {
  int jobs = count_cores() < MOST_USUAL_JOBS ? count_cores() : MOST_USUAL_JOBS;
  if (next->threads > 0) {
    rf_words_add(options, rf_format("--threads=%d", next->threads));
  } else if (settings->jobs > 0) {
    rf_words_add(options, rf_format("--jobs=%u", settings->jobs));
  } else if (!rf_entry_is(next->entry, "client")) {  // which mostly waits, and takes more by itself
    rf_words_add(options, rf_format("--jobs=%d", jobs));
  }
}

static rf_words words_of(rf_night *night, const turn *next, double time_s) {
  const rf_night_settings *settings = night->settings;
  RF_SCOPED_BY(rf_free_words) rf_words options = {0};
  rf_add_word(&options, "--keep-going");
  if (isfinite(time_s)) rf_words_add(&options, rf_format("--time=%.2fs", time_s));
  if (settings->budget.runs != RF_NO_RUN_LIMIT) {
    rf_words_add(&options, rf_format("--runs=%" PRIu64, settings->budget.runs));
  }
  rf_words_add(&options, rf_format("--seed=%u", rf_random_below(&night->dice, INT32_MAX)));
  add_workers(settings, next, &options);
  if (next->entry->is_split) {
    rf_words_add(&options, rf_format("--shard=%u/%u", settings->shard, settings->shards));
  }
  rf_words_add(&options, rf_format("--out=%s", settings->folder));
  return rf_entry_words(next->entry, next->is_stress ? "stress" : "fuzz", &options);
}

// The command records its results itself.
static void take_turn(rf_night *night, const turn *next, double time_s) {
  const rf_entry *entry = next->entry;
  cpu_set_t core = one_core(&night->dice);
  RF_SCOPED char *subject = rf_describe_entry(night, entry);
  json_decref(rf_night_run(
      night, &(rf_night_command){words_of(night, next, time_s), subject, .name = entry->name,
                                 .input = entry->input, .cores = next->is_pinned ? &core : NULL,
                                 .time_s = time_s}));
}

// The time is shared out again before each turn, so one that overruns is made up for.
void rf_take_turns(rf_night *night) {
  const rf_night_settings *settings = night->settings;
  round_of_turns round = plan_round(settings->plan);
  double end_s = night->end_s;
  if (rf_count_corpora(settings->plan) > 0) end_s -= minimising_share * settings->budget.time_s;
  bool is_counted = settings->budget.runs != RF_NO_RUN_LIMIT;
  size_t rounds = is_counted ? 1 : (size_t)fmax(1, ceil((end_s - rf_now_s()) / (double)ROUND_S));
  size_t starved = 0;
  double weight_left = (double)rounds * round.weight;
  for (size_t i = 0; i < rounds * round.count && rf_night_goes_on(night); i++) {
    // Once the time is up, the rounds that are left would only overrun it further.
    if (i >= round.count && rf_now_s() >= end_s) break;
    const turn *next = &round.items[i % round.count];
    double share_s = (end_s - rf_now_s()) * next->weight / weight_left;
    starved += i < round.count && share_s < shortest_turn_s;
    take_turn(night, next, fmax(share_s, shortest_turn_s));
    weight_left -= next->weight;
  }
  if (starved > 0) {
    json_t *text = json_sprintf("the time was too short: %zu of %zu searches had only a moment",
                                starved, round.count);
    rf_journal_note(night->journal, "note", json_pack("{s:o}", "text", text));
  }
  free(round.items);
}
