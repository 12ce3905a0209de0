#include "supervisor/report/wording.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/report/fields.h"

const rf_column rf_target_columns[] = {{"Target", "target"},
                                       {"Verdict", "verdict"},
                                       {"Runs", "runs"},
                                       {"Fuzz runs", "fuzz_runs"},
                                       {"Stress runs", "stress_runs"},
                                       {"Corpus runs", "replay_runs"},
                                       {"Distinct interleavings", "interleavings"},
                                       {"Run dry", "dry"},
                                       {"Gave up", "gave_up"},
                                       {"Seconds", "seconds"},
                                       {0}};

const rf_column rf_diverged_columns[] = {{"Target", "target"}, {"Case", "case"}, {0}};
const char rf_diverged_words[] =
    "These cases pass, but their schedules no longer fit the code, so only a search stands behind "
    "that.";

const rf_column rf_shard_columns[] = {{"Folder", "folder"}, {"Shard", "shard"},
                                      {"Of", "shards"},     {"Complete", "complete"},
                                      {"Commit", "commit"}, {"Started", "started"},
                                      {"Seed", "seed"},     {"Canaries found", "canaries"},
                                      {"Runs", "runs"},     {0}};

const rf_column rf_search_columns[] = {
    {"Command", "command"}, {"Target", "target"}, {"Seed", "seed"},       {"Threads", "threads"},
    {"Cores", "cores"},     {"Runs", "runs"},     {"Seconds", "seconds"}, {0}};

char *rf_with_commas(long long count) {
  if (count < 1000) return rf_format("%lld", count);
  RF_SCOPED char *thousands = rf_with_commas(count / 1000);
  return rf_format("%s,%03lld", thousands, count % 1000);
}

char *rf_cell_text(const json_t *row, const rf_column *column) {
  const json_t *value = json_object_get(row, column->key);
  if (json_is_array(value)) return rf_format("%zu", json_array_size(value));
  if (json_is_boolean(value)) return rf_format("%s", json_is_true(value) ? "yes" : "no");
  if (json_is_real(value)) return rf_format("%.1f", json_real_value(value));
  if (!json_is_integer(value)) return rf_format("%s", rf_field_text(row, column->key));
  // None were counted, as for a parser's target.
  if (strcmp(column->key, "interleavings") == 0 && json_integer_value(value) == 0)
    return rf_format("-");
  // A seed is there to be pasted.
  if (strcmp(column->key, "seed") == 0) return rf_format("%lld", json_integer_value(value));
  return rf_with_commas(json_integer_value(value));
}

static bool is_used(const json_t *owner, const char *key, const rf_column *column) {
  RF_EACH(row, owner, key) {
    const json_t *value = json_object_get(row, column->key);
    if (value != NULL && (!json_is_integer(value) || json_integer_value(value) != 0)) return true;
  }
  return false;
}

rf_column *rf_used_columns(const json_t *owner, const char *key, const rf_column *all) {
  size_t count = 0;
  while (all[count].key != NULL) count++;
  rf_column *used = rf_allocate(count + 1, sizeof *used);
  for (size_t i = 0, kept = 0; i < count; i++) {
    if (i == 0 || strcmp(all[i].key, "interleavings") == 0 || is_used(owner, key, &all[i]))
      used[kept++] = all[i];
  }
  return used;
}

json_t *rf_findings_by_urgency(const json_t *report) {
  static const char *const standings[] = {"New", "Seen before", "Known"};
  json_t *sorted = json_array();
  for (size_t i = 0; i < sizeof standings / sizeof *standings; i++) {
    RF_EACH(group, report, "findings") {
      if (strcmp(rf_finding_standing(group), standings[i]) == 0) json_array_append(sorted, group);
    }
  }
  return json_pack("{s:o}", "findings", sorted);
}

static int urgency_of(const json_t *target) {
  return rf_field_is(target, "verdict", "red")          ? 0
         : rf_field_is(target, "verdict", "incomplete") ? 1
         : rf_field_is(target, "verdict", "green")      ? 2
                                                        : 3;
}

static int by_urgency(const void *one, const void *other) {
  const json_t *first = *(json_t *const *)one;
  const json_t *second = *(json_t *const *)other;
  int order = urgency_of(first) - urgency_of(second);
  return order != 0 ? order
                    : strverscmp(rf_field_text(first, "target"), rf_field_text(second, "target"));
}

json_t *rf_targets_by_urgency(const json_t *report) {
  size_t count = rf_field_length(report, "targets");
  RF_SCOPED json_t **targets = rf_allocate(count, sizeof(json_t *));
  RF_EACH(target, report, "targets") targets[target_at] = target;
  qsort(targets, count, sizeof(json_t *), by_urgency);
  json_t *sorted = json_array();
  for (size_t i = 0; i < count; i++) json_array_append(sorted, targets[i]);
  return json_pack("{s:o}", "targets", sorted);
}

const char *rf_finding_standing(const json_t *group) {
  if (rf_field_flag(group, "known")) return "Known";
  return json_is_false(json_object_get(group, "appeared")) ? "Seen before" : "New";
}

// `word`, if `text` has something for it to stand beside.
static const char *beside(const char *text, const char *word) {
  return text[0] != '\0' ? word : "";
}

char *rf_finding_title(const json_t *group) {
  const char *place = rf_field_text(group, "place");
  return rf_format("%s: %s%s%s", rf_field_text(group, "target"), rf_field_text(group, "rule"),
                   beside(place, " at "), place);
}

char *rf_finding_origin(const json_t *group) {
  long long hits = rf_field_count(group, "hits");
  const char *subject = rf_field_text(group, "subject");
  RF_SCOPED char *search = rf_field_is(group, "command", "replay")
                               ? rf_format("the corpus")
                               : rf_format("%s with seed %lld", rf_field_text(group, "command"),
                                           rf_field_count(group, "seed"));
  char *text = rf_format("Seen %lld time%s", hits, rf_plural((uint64_t)hits));
  if (json_is_false(json_object_get(group, "appeared")) && !rf_field_is(group, "first_seen", "")) {
    rf_append(&text, ", and first on %s", rf_field_text(group, "first_seen"));
  }
  rf_append(&text, ". This case is from %s%s%s.%s", search, beside(subject, ", on "), subject,
            rf_field_flag(group, "exact") ? "" : " It holds no schedule, so a replay may pass.");
  return text;
}

char *rf_finding_account(const json_t *group) {
  const char *timeline = rf_field_text(group, "timeline");
  const char *report = rf_field_text(group, "report");
  return rf_format("%s%s%s%s%s", rf_field_text(group, "message"), beside(timeline, "\n\n"),
                   timeline, beside(report, "\n\n"), report);
}
