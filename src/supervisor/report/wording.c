#include "supervisor/report/wording.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/report/fields.h"

const rf_column rf_target_columns[] = {{"Target", "target"},
                                       {"Verdict", "verdict"},
                                       {"Fuzz runs", "fuzz_runs"},
                                       {"Stress runs", "stress_runs"},
                                       {"Corpus runs", "replay_runs"},
                                       {"Distinct interleavings", "interleavings"},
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

static char *with_commas(long long count) {
  if (count < 1000) return rf_format("%lld", count);
  RF_SCOPED char *thousands = with_commas(count / 1000);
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
  return with_commas(json_integer_value(value));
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
  return rf_format(
      "Seen %lld time%s. This case is from %s%s%s.%s", hits, rf_plural((uint64_t)hits), search,
      beside(subject, ", on "), subject,
      rf_field_flag(group, "exact") ? "" : " It holds no schedule, so a replay may pass.");
}

char *rf_finding_account(const json_t *group) {
  const char *timeline = rf_field_text(group, "timeline");
  const char *report = rf_field_text(group, "report");
  return rf_format("%s%s%s%s%s", rf_field_text(group, "message"), beside(timeline, "\n\n"),
                   timeline, beside(report, "\n\n"), report);
}
