// Bugs that must be found, or a clean night would mean nothing.
#include <errno.h>
#include <string.h>

#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/nightly/night.h"
#include "supervisor/report/fields.h"
#include "supervisor/temporary.h"

// One for each kind of subject that riffle is built round: a stream and a download.
static const char *const first_bugs[] = {"merge-lost-error", "download-release-before-join"};
static const double canary_share = 0.2;  // of the time; no further planted bug starts after it

// The seed is fixed and the bound is in runs, so neither luck nor load can fail a canary.
static rf_words options_for(const rf_entry *canary, const char *out) {
  const rf_target *target = canary->target;
  bool is_client = rf_entry_is(canary, "client");
  rf_words options = {0};
  rf_add_word(&options, "--seed=1");
  rf_words_add(&options, rf_format("--runs=%d", target != NULL ? 200000 : is_client ? 100 : 2000));
  rf_words_add(&options, rf_format("--out=%s", out));
  if (!is_client) rf_add_word(&options, "--no-shrink");
  if (target != NULL) rf_add_word(&options, "--fresh");
  if (target != NULL && target->rule[0] != '\0') {
    rf_words_add(&options, rf_format("--only=%s", target->rule));
  }
  return options;
}

static void record(rf_night *night, const rf_entry *canary, const json_t *results) {
  bool found = false;
  long long runs = 0;
  for (size_t i = 0; i < json_array_size(results); i++) {
    found |= rf_field_length(json_array_get(results, i), "findings") > 0;
    runs += rf_field_count(json_array_get(results, i), "runs");
  }
  rf_journal_note(night->journal, "canary",
                  json_pack("{s:o,s:b,s:I}", "target", rf_json_text(canary->name), "found", found,
                            "runs", (json_int_t)runs));
  rf_night_say("canary %s: %s %lld", canary->name, found ? "found in run" : "not found by run",
               runs);
  night->has_stopped = !found;
}

static void try_canary(rf_night *night, const rf_entry *canary) {
  if (!rf_night_goes_on(night)) return;
  RF_SCOPED_BY(rf_remove_temporary_folder) char *out = rf_make_temporary_folder("nightly");
  if (out == NULL) {
    rf_night_problem(night, "cannot make a folder for a canary: %s", strerror(errno));
    night->has_stopped = true;
    return;
  }
  RF_SCOPED_BY(rf_free_words) rf_words options = options_for(canary, out);
  RF_SCOPED char *subject = rf_format("the canary %s", canary->name);
  json_auto_t *results =
      rf_night_run(night, &(rf_night_command){rf_entry_words(canary, "fuzz", &options), subject,
                                              .input = canary->input, .is_quiet = true});
  if (rf_night_goes_on(night)) record(night, canary, results);
}

static bool has_line_of(const rf_plan_file *plan, const char *command) {
  for (size_t i = 0; i < plan->count; i++) {
    const rf_entry *each = &plan->entries[i];
    if (!each->is_canary && (command != NULL ? rf_entry_is(each, command) : each->target != NULL)) {
      return true;
    }
  }
  return false;
}

static bool is_planted_in(const rf_plan_file *plan, const rf_target *bug) {
  for (size_t i = 0; i < plan->count; i++) {
    const rf_entry *each = &plan->entries[i];
    const rf_target *target = each->is_canary ? NULL : each->target;
    if (target == NULL) continue;
    const char *name = target->planted_in[0] != '\0' ? target->planted_in : target->name;
    if (strcmp(name, bug->planted_in) == 0) return true;
  }
  return false;
}

static bool is_first(const rf_target *bug) {
  return strcmp(bug->name, first_bugs[0]) == 0 || strcmp(bug->name, first_bugs[1]) == 0;
}

typedef struct {
  const rf_target **items;
  size_t count;
} bug_list;

// The first bugs, and then the rest in an order that differs from night to night.
static bug_list choose_bugs(rf_night *night, bool takes_any) {
  bug_list bugs = {0};
  size_t first = 0;
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    const rf_target *bug = *each;
    if (bug->planted_in[0] == '\0' || !bug->can_fuzz) continue;
    if (!takes_any && !is_planted_in(night->settings->plan, bug)) continue;
    size_t at = first + rf_random_below(&night->dice, (uint32_t)(bugs.count - first + 1));
    if (is_first(bug)) at = first++;
    bugs.items = rf_grow(bugs.items, bugs.count, sizeof(rf_target *));
    bugs.items[bugs.count++] = bug;
    bugs.items[bugs.count - 1] = bugs.items[at];
    bugs.items[at] = bug;
  }
  return bugs;
}

// Gives whether any planted bug is installed.
static bool try_planted_bugs(rf_night *night) {
  bug_list bugs = choose_bugs(night, false);
  if (bugs.count == 0) bugs = choose_bugs(night, true);
  double last_start_s = night->started_s + canary_share * night->settings->budget.time_s;
  for (size_t i = 0; i < bugs.count && rf_night_goes_on(night); i++) {
    if (i >= RF_COUNT(first_bugs) && rf_now_s() > last_start_s) {
      rf_night_say("no time for the other %zu canaries", bugs.count - i);
      break;
    }
    try_canary(night, &(rf_entry){.target = bugs.items[i], .name = (char *)bugs.items[i]->name});
  }
  free(bugs.items);
  return bugs.count > 0;
}

// They are in canary_main.c. The program touches no file, so it needs no view of its own.
static void try_stock_canary(rf_night *night, bool is_client) {
  RF_SCOPED char *path = rf_beside_riffle("lib/riffle/canary");
  char *program[] = {"run", "--real-files", "--only=exit-status", "--", path, NULL};
  char *client[] = {"client", "--jobs=1", "--", path, "client", NULL};
  try_canary(night, &(rf_entry){.words = {is_client ? client : program, RF_COUNT(program) - 1},
                                .name = is_client ? "empty-download" : "lost-update"});
}

void rf_try_canaries(rf_night *night) {
  const rf_plan_file *plan = night->settings->plan;
  bool lacks_bugs = has_line_of(plan, NULL) && !try_planted_bugs(night);
  if (lacks_bugs || has_line_of(plan, "run") || has_line_of(plan, "test")) {
    try_stock_canary(night, false);
  }
  if (has_line_of(plan, "client")) try_stock_canary(night, true);
  for (size_t i = 0; i < plan->count; i++) {
    const rf_entry *each = &plan->entries[i];
    if (each->is_canary) try_canary(night, each);
  }
}
