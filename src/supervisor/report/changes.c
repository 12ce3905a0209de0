#include "supervisor/report/changes.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/wording.h"

enum { MOST_NAMED = 5 };

// When its first shard started, or "" if no nightly job made it.
static const char *start_of(const json_t *report) {
  const char *first = "";
  RF_EACH(shard, report, "shards") {
    const char *started = rf_field_text(shard, "started");
    if (first[0] == '\0' || (started[0] != '\0' && strcmp(started, first) < 0)) first = started;
  }
  return first;
}

static bool share_a_shard(const json_t *one, const json_t *other) {
  RF_EACH(mine, one, "shards") {
    RF_EACH(theirs, other, "shards") {
      if (!rf_field_is(mine, "id", "") && rf_fields_agree(mine, theirs, "id")) return true;
    }
  }
  return false;
}

static json_t *outline_finding(const json_t *group) {
  json_t *outline = json_object();
  rf_fields_copy(outline, group, "target", "rule", "place", "known", "first_seen", NULL);
  return outline;
}

// What a night never looked for stays on its books, so that it does not come back as new.
static json_t *outline_night(const json_t *report) {
  json_t *night = json_pack("{s:s,s:[],s:[]}", "started", start_of(report), "findings", "targets");
  rf_fields_copy(night, report, "verdict", "commits", NULL);
  json_t *findings = json_object_get(night, "findings");
  RF_EACH(group, report, "findings") json_array_append_new(findings, outline_finding(group));
  RF_EACH(group, json_object_get(report, "changes"), "unsought") {
    json_array_append_new(findings, outline_finding(group));
  }
  RF_EACH(target, report, "targets") {
    json_array_append_new(json_object_get(night, "targets"),
                          json_string(rf_field_text(target, "target")));
  }
  return night;
}

// An edit above a finding moves its line, and it is still the same finding.
static bool is_same_finding(const json_t *one, const json_t *other, bool may_have_moved) {
  const char *place = rf_field_text(one, "place");
  const char *other_place = rf_field_text(other, "place");
  const char *end = may_have_moved ? ":" : "";
  size_t length = strcspn(place, end);
  return rf_fields_agree(one, other, "target") && rf_fields_agree(one, other, "rule") &&
         length == strcspn(other_place, end) && strncmp(place, other_place, length) == 0;
}

// A known finding is listed by its rule alone, and where it shows differs from night to night.
static const json_t *known_twin(const json_t *group, const json_t *night) {
  RF_EACH(other, night, "findings") {
    if (rf_field_flag(group, "known") && rf_fields_agree(group, other, "target") &&
        rf_fields_agree(group, other, "rule")) {
      return other;
    }
  }
  return NULL;
}

static void mark_as_seen(json_t *group, const json_t *old, const json_t *before) {
  const char *first_seen = rf_field_text(old, "first_seen");
  if (first_seen[0] == '\0') first_seen = rf_field_text(before, "started");
  json_object_set_new(group, "first_seen", json_string(first_seen));
  json_object_set_new(group, "appeared", json_false());
}

// Takes each finding that is seen again out of `left`.
static void pair_findings(json_t *report, json_t *left, const json_t *before, bool may_have_moved) {
  RF_EACH(group, report, "findings") {
    for (size_t i = 0; i < json_array_size(left) && rf_field_flag(group, "appeared"); i++) {
      const json_t *old = json_array_get(left, i);
      if (!is_same_finding(group, old, may_have_moved)) continue;
      mark_as_seen(group, old, before);
      json_array_remove(left, i);
    }
  }
}

static void compare_findings(json_t *report, const json_t *targets) {
  const json_t *before = json_object_get(report, "before");
  json_t *changes = json_object_get(report, "changes");
  json_auto_t *left = json_deep_copy(json_object_get(before, "findings"));
  RF_EACH(group, report, "findings") json_object_set_new(group, "appeared", json_true());
  pair_findings(report, left, before, false);
  pair_findings(report, left, before, true);
  RF_EACH(group, report, "findings") {
    const json_t *twin = known_twin(group, before);
    if (twin != NULL && rf_field_flag(group, "appeared")) mark_as_seen(group, twin, before);
  }
  for (size_t i = 0; i < json_array_size(left); i++) {
    if (known_twin(json_array_get(left, i), report) != NULL) continue;
    json_t *old = outline_finding(json_array_get(left, i));
    const json_t *target = json_object_get(targets, rf_field_text(old, "target"));
    bool was_sought =
        rf_field_is(target, "verdict", "green") || rf_field_is(target, "verdict", "red");
    rf_field_add(old, "runs", rf_field_count(target, "runs"));
    json_array_append_new(json_object_get(changes, was_sought ? "gone" : "unsought"), old);
  }
}

// It uses up `targets`.
static void compare_targets(json_t *report, json_t *targets) {
  json_t *changes = json_object_get(report, "changes");
  RF_EACH(name, json_object_get(report, "before"), "targets") {
    if (!json_is_string(name) || json_object_del(targets, json_string_value(name)) == 0) continue;
    json_array_append(json_object_get(changes, "removed"), name);
  }
  const char *name = NULL;
  json_t *target = NULL;
  json_object_foreach(targets, name, target) {
    json_array_append_new(json_object_get(changes, "added"), json_string(name));
  }
}

// A second report of the same night is compared with what the first was.
static json_t *night_before(const json_t *report, const json_t *previous, bool is_asked) {
  json_t *carried = json_object_get(previous, "last_night");
  if (json_is_object(carried) && start_of(report)[0] != '\0') return json_incref(carried);
  if (rf_field_is(previous, "verdict", "") || rf_field_length(previous, "shards") == 0) return NULL;
  if (!is_asked && (start_of(report)[0] == '\0' || start_of(previous)[0] == '\0')) return NULL;
  if (!share_a_shard(report, previous)) return outline_night(previous);
  json_t *before = json_object_get(previous, "before");
  return json_is_object(before) ? json_incref(before) : NULL;
}

// A report with no night in it, as after a broken build, must not end the history.
static void carry_last_night(json_t *report, const json_t *previous) {
  if (start_of(report)[0] != '\0') return;
  json_t *last = start_of(previous)[0] != '\0'
                     ? outline_night(previous)
                     : json_incref(json_object_get(previous, "last_night"));
  if (last != NULL) json_object_set_new(report, "last_night", last);
}

bool rf_compare_nights(json_t *report, const json_t *previous, bool is_asked) {
  RF_EACH(group, report, "findings") {
    if (start_of(report)[0] == '\0') break;
    json_object_set_new(group, "first_seen", json_string(start_of(report)));
  }
  carry_last_night(report, previous);
  json_t *before = night_before(report, previous, is_asked);
  if (before == NULL) return false;
  json_object_set_new(report, "before", before);
  json_object_set_new(report, "changes",
                      json_pack("{s:[],s:[],s:[],s:[]}", "gone", "unsought", "added", "removed"));
  json_auto_t *targets = json_object();
  RF_EACH(target, report, "targets")
  json_object_set(targets, rf_field_text(target, "target"), target);
  compare_findings(report, targets);
  compare_targets(report, targets);
  return true;
}

static void describe_targets(json_t *words, const json_t *changes, const char *key) {
  size_t count = rf_field_length(changes, key);
  if (count == 0) return;
  RF_SCOPED char *names = NULL;
  RF_EACH(name, changes, key) {
    if (name_at < MOST_NAMED)
      rf_append(&names, "%s%s", name_at > 0 ? ", " : "", json_string_value(name));
  }
  if (count > MOST_NAMED) rf_append(&names, " and %zu more", count - MOST_NAMED);
  rf_field_remark(words, "lines", "Targets %s: %s.",
                  strcmp(key, "added") == 0 ? "added" : "that did not run", names);
}

static void describe_findings(json_t *words, const json_t *report) {
  RF_EACH(group, report, "findings") {
    RF_SCOPED char *title = rf_finding_title(group);
    if (!rf_field_flag(group, "appeared")) continue;
    rf_field_remark(words, "lines", "%s: %s.",
                    rf_field_flag(group, "known") ? "Appeared, and is known" : "Appeared", title);
  }
  RF_EACH(old, json_object_get(report, "changes"), "gone") {
    RF_SCOPED char *title = rf_finding_title(old);
    RF_SCOPED char *runs = rf_with_commas(rf_field_count(old, "runs"));
    rf_field_remark(words, "lines", "Not seen again in %s runs: %s.", runs, title);
  }
}

json_t *rf_describe_changes(const json_t *report) {
  const json_t *before = json_object_get(report, "before");
  if (before == NULL) return NULL;
  const char *started = rf_field_text(before, "started");
  RF_SCOPED char *since = rf_format("%s", started[0] != '\0' ? started : "the earlier report");
  const char *commit = json_string_value(json_array_get(json_object_get(before, "commits"), 0));
  if (commit != NULL) rf_append(&since, ", commit %s", commit);
  json_t *words = json_pack("{s:s}", "since", since);
  if (!rf_fields_agree(before, report, "verdict")) {
    rf_field_remark(words, "lines", "It was %s, and is now %s.", rf_field_text(before, "verdict"),
                    rf_field_text(report, "verdict"));
  }
  describe_findings(words, report);
  describe_targets(words, json_object_get(report, "changes"), "added");
  describe_targets(words, json_object_get(report, "changes"), "removed");
  if (rf_field_length(words, "lines") == 0) rf_field_remark(words, "lines", "Nothing has changed.");
  return words;
}
