#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "protocol/preload.h"
#include "supervisor/files.h"
#include "supervisor/outcome.h"
#include "supervisor/report/curve.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/shard.h"

enum { REPORT_VERSION = 1, MAX_SHOWN_CASE_BYTES = 16 << 10 };

// A suite may have thousands of tests, so while it is made the report has them "by_name" too.
static json_t *find_target(const json_t *report, const char *name) {
  return json_object_get(json_object_get(report, "by_name"), name);
}

static json_t *target_named(json_t *report, const char *name) {
  json_t *target = find_target(report, name);
  if (target != NULL) return target;
  target = json_pack("{s:s,s:s,s:i,s:i,s:i,s:i,s:i,s:f,s:[]}", "target", name, "verdict", "skipped",
                     "runs", 0, "fuzz_runs", 0, "stress_runs", 0, "replay_runs", 0, "interleavings",
                     0, "seconds", 0.0, "searches");
  json_object_set(json_object_get(report, "by_name"), name, target);
  json_array_append_new(json_object_get(report, "targets"), target);
  return target;
}

// As for --ignore, a plain name covers every form of the rule, and a form covers only itself.
static bool covers_rule(const json_t *known, const json_t *finding) {
  const char *rule = rf_field_text(known, "rule");
  const char *form = rf_rule_form(rule);
  return rf_rules_share_name(rule, rf_field_text(finding, "rule")) &&
         (form[0] == '\0' || rf_field_is(finding, "form", form));
}

static bool matches(const json_t *known, const json_t *search, const json_t *finding) {
  return rf_fields_agree(known, search, "target") && covers_rule(known, finding) &&
         fnmatch(rf_field_text(known, "subject"), rf_field_text(search, "subject"), 0) == 0;
}

static bool is_known(const json_t *shard, const json_t *search, const json_t *finding) {
  RF_EACH(known, shard, "known") {
    if (matches(known, search, finding)) return true;
  }
  return false;
}

// A result folder, like a case, does not say what program to run, unless a plan named it.
static const char *words_to_fill_in(const json_t *search) {
  if (rf_field_is(search, "command", "client")) return " -- COMMAND";
  if (rf_field_is(search, "command", "test")) return " -- SUITE ARGS";
  const char *subject = rf_field_text(search, "subject");
  return strncmp(subject, RF_PROGRAM_SUBJECT, strlen(RF_PROGRAM_SUBJECT)) == 0 ? " -- PROGRAM ARGS"
                                                                               : "";
}

static json_t *replay_command(const json_t *search, const json_t *finding, const char *case_path) {
  RF_SCOPED char *program = rf_shell_quote(rf_program());
  RF_SCOPED char *target = rf_shell_quote(rf_field_text(search, "target_path"));
  RF_SCOPED char *path = rf_shell_quote(case_path);
  RF_SCOPED char *command = rf_format("%s replay ", program);
  if (json_is_string(json_object_get(finding, "replay_after"))) {
    rf_append(&command, "%s%s%s", rf_field_text(finding, "replay_before"), path,
              rf_field_text(finding, "replay_after"));
  } else if (!rf_field_is(search, "target_path", "")) {
    rf_append(&command, "--target %s %s", target, path);
  } else {
    rf_append(&command, "%s%s", path, words_to_fill_in(search));
  }
  return rf_json_text(command);
}

// A result folder comes from elsewhere, and must not bring other files into a published report.
static bool is_inside(const char *folder, const char *path) {
  RF_SCOPED char *whole = realpath(path, NULL);
  return rf_path_inside(folder, whole) != NULL;
}

static void attach_case(json_t *group, json_t *shard, const json_t *search, const json_t *finding) {
  const char *folder = rf_field_text(shard, "folder");
  const char *name = rf_field_text(finding, "case");
  RF_SCOPED char *path = rf_format("%s%s/%s", folder[0] == '-' ? "./" : "", folder, name);
  if (name[0] != '\0' && is_inside(folder, path)) {
    size_t size = 0;
    RF_SCOPED char *text = rf_read_file(path, MAX_SHOWN_CASE_BYTES, &size);
    json_object_set_new(group, "case", rf_json_text(path));
    json_object_set_new(group, "replay", replay_command(search, finding, path));
    if (text != NULL) json_object_set_new(group, "case_text", rf_json_text(text));
  } else {
    rf_field_remark(shard, "problems", "the case for %s in %s is not in the folder",
                    rf_field_text(finding, "rule"), rf_field_text(search, "target"));
  }
}

static json_t *describe(json_t *shard, const json_t *search, const json_t *finding) {
  json_t *group = json_object();
  rf_fields_copy(group, search, "target", "subject", "command", "seed", NULL);
  rf_fields_copy(group, finding, "rule", "form", "place", "message", "sanitizer", "exact",
                 "timeline", "trace", "report", NULL);
  json_object_set_new(group, "known", json_boolean(is_known(shard, search, finding)));
  attach_case(group, shard, search, finding);
  return group;
}

static bool is_same_group(const json_t *one, const json_t *other) {
  return rf_fields_agree(one, other, "target") && rf_fields_agree(one, other, "rule") &&
         rf_fields_agree(one, other, "place") &&
         rf_field_flag(one, "known") == rf_field_flag(other, "known");
}

// A group is shown by a case that is there, that replays exactly, and that is short.
static size_t cost_of(const json_t *group) {
  if (rf_field_is(group, "case", "")) return SIZE_MAX;
  size_t length = strlen(rf_field_text(group, "case_text"));
  return (length > 0 ? length : MAX_SHOWN_CASE_BYTES) +
         (rf_field_flag(group, "exact") ? 0 : MAX_SHOWN_CASE_BYTES);
}

// It takes `added`, and gives the group that now stands for it.
static json_t *join_group(json_t *groups, json_t *added) {
  for (size_t i = 0; i < json_array_size(groups); i++) {
    json_t *group = json_array_get(groups, i);
    if (!is_same_group(group, added)) continue;
    if (cost_of(group) <= cost_of(added)) {
      json_decref(added);
      return group;
    }
    rf_fields_copy(added, group, "hits", "folders", NULL);
    json_array_set_new(groups, i, added);
    return added;
  }
  json_array_append_new(groups, added);
  return added;
}

static void add_finding(json_t *report, json_t *shard, const json_t *search,
                        const json_t *finding) {
  json_t *group = join_group(json_object_get(report, "findings"), describe(shard, search, finding));
  rf_field_add(group, "hits", rf_field_count(finding, "hits"));
  rf_field_include(group, "folders", json_string(rf_field_text(shard, "folder")));
}

static void count_runs(json_t *target, const json_t *search) {
  long long runs = rf_field_count(search, "runs");
  rf_field_add(target, "runs", runs);
  rf_field_add(target, "gave_up", rf_field_count(search, "gave_up"));
  if (rf_field_is(search, "command", "fuzz")) rf_field_add(target, "fuzz_runs", runs);
  if (rf_field_is(search, "command", "stress")) rf_field_add(target, "stress_runs", runs);
  if (rf_field_is(search, "command", "replay")) rf_field_add(target, "replay_runs", runs);
  json_t *seconds = json_object_get(target, "seconds");
  json_real_set(seconds,
                json_real_value(seconds) + json_number_value(json_object_get(search, "seconds")));
}

static void add_commit(json_t *report, const json_t *from) {
  const char *commit = rf_field_text(from, "commit");
  if (commit[0] != '\0') rf_field_include(report, "commits", json_string(commit));
}

// Such a case passes, but no longer pins down the run that it was saved for.
static void list_diverged(json_t *report, const json_t *search) {
  RF_EACH(name, search, "diverged") {
    json_t *entry = json_pack("{s:s,s:O}", "target", rf_field_text(search, "target"), "case", name);
    rf_field_include(report, "diverged", entry);
  }
}

// A target is skipped only if every search of it was.
static void judge_search(json_t *target, const json_t *search) {
  if (!rf_field_is(search, "unjudged", "")) {
    json_object_set_new(target, "verdict", json_string("incomplete"));
    rf_fields_copy(target, search, "unjudged", NULL);
  } else if (rf_field_is(search, "skipped", "") && rf_field_is(target, "verdict", "skipped")) {
    json_object_set_new(target, "verdict", json_string("green"));
  }
  rf_fields_copy(target, search, "skipped", NULL);
  if (!rf_field_is(target, "verdict", "skipped")) json_object_del(target, "skipped");
}

static void add_search(json_t *report, json_t *shard, json_t *search) {
  json_t *target = target_named(report, rf_field_text(search, "target"));
  json_array_append(json_object_get(target, "searches"), search);
  count_runs(target, search);
  rf_fields_copy(target, search, "subject", NULL);
  judge_search(target, search);
  rf_field_add(report, "runs", rf_field_count(search, "runs"));
  rf_field_add(shard, "runs", rf_field_count(search, "runs"));
  list_diverged(report, search);
  RF_EACH(finding, search, "findings") add_finding(report, shard, search, finding);
  // A job names its checkout's commit. A binary that it had no need to rebuild has an older one.
  add_commit(report, rf_field_is(shard, "commit", "") ? search : shard);

  if (!rf_field_is(search, "skipped", "")) return;
  json_t *row = json_object();
  rf_fields_copy(row, search, "command", "target", "seed", "threads", "cores", "runs", "seconds",
                 NULL);
  json_array_append_new(json_object_get(shard, "searches"), row);
}

static void add_shard(json_t *report, const char *folder) {
  json_t *shard = rf_read_shard(folder);
  json_array_append_new(json_object_get(report, "shards"), shard);
  json_object_set_new(shard, "searches", json_array());
  rf_field_add(shard, "runs", 0);
  RF_EACH(search, shard, "results") add_search(report, shard, search);
  RF_EACH(problem, shard, "problems") {
    rf_field_remark(report, "problems", "%s: %s", folder, json_string_value(problem));
  }
  RF_EACH(note, shard, "notes")
  rf_field_remark(report, "notes", "%s: %s", folder, json_string_value(note));
  RF_EACH(path, shard, "unlisted") {
    rf_field_remark(report, "notes", "no record names the case %s: replay it",
                    json_string_value(path));
  }
  json_object_set_new(shard, "complete", json_boolean(rf_field_length(shard, "problems") == 0));
}

static size_t copies_of_shard(const json_t *report, long long number, long long total) {
  size_t copies = 0;
  RF_EACH(shard, report, "shards") {
    copies += rf_field_count(shard, "shard") == number && rf_field_count(shard, "shards") == total;
  }
  return copies;
}

static void check_siblings(json_t *report, const json_t *shard, bool partial) {
  long long total = rf_field_count(shard, "shards");
  for (long long number = 1; number <= total && number <= RF_MAX_NIGHT_SHARDS; number++) {
    size_t copies = copies_of_shard(report, number, total);
    if (copies == 1 || (copies == 0 && partial)) continue;
    rf_field_remark(report, "problems", "shard %lld of %lld is %s", number, total,
                    copies == 0 ? "missing" : "given more than once");
  }
  RF_EACH(other, report, "shards") {
    if (total > 0 && rf_field_count(other, "shards") > 0 &&
        !rf_fields_agree(shard, other, "commit")) {
      rf_field_remark(report, "problems", "the shards are from different commits");
    }
  }
}

static void check_known(json_t *report, const json_t *known) {
  RF_EACH(group, report, "findings") {
    if (matches(known, group, group)) return;
  }
  const json_t *target = find_target(report, rf_field_text(known, "target"));
  if (target == NULL || rf_field_is(target, "verdict", "skipped")) {
    rf_field_remark(report, "notes", "%s did not run, so its known findings were not looked for",
                    rf_field_text(known, "target"));
    return;
  }
  const char *subject = rf_field_text(target, "subject");
  rf_field_remark(report, "notes", "the known finding %s in %s (%s) has disappeared: %lld runs%s%s",
                  rf_field_text(known, "rule"), rf_field_text(known, "target"),
                  rf_field_text(known, "subject"), rf_field_count(target, "runs"),
                  subject[0] != '\0' ? " of " : "", subject);
  rf_field_include(report, "disappeared", json_deep_copy(known));
}

static void give_verdicts(json_t *report) {
  bool is_incomplete = rf_field_length(report, "problems") > 0;
  json_object_set_new(report, "complete", json_boolean(!is_incomplete));
  json_object_set_new(report, "verdict", json_string(is_incomplete ? "incomplete" : "green"));
  RF_EACH(group, report, "findings") {
    if (rf_field_flag(group, "known")) continue;
    json_object_set_new(report, "verdict", json_string("red"));
    json_object_set_new(target_named(report, rf_field_text(group, "target")), "verdict",
                        json_string("red"));
  }
}

static void note_thin_targets(json_t *report) {
  enum { FEW_RUNS = 10 };
  size_t thin = 0;
  RF_EACH(target, report, "targets") {
    long long searched = rf_field_count(target, "runs") - rf_field_count(target, "replay_runs");
    thin += rf_field_is(target, "verdict", "green") && searched < FEW_RUNS;
  }
  if (thin == 0) return;
  rf_field_remark(report, "notes", "%zu green target%s had fewer than %d runs, which shows little",
                  thin, rf_plural(thin), FEW_RUNS);
}

static void sum_up(json_t *report) {
  size_t known = 0;
  RF_EACH(group, report, "findings") known += rf_field_flag(group, "known");
  size_t found = rf_field_length(report, "findings") - known;
  size_t skipped = 0;
  RF_EACH(target, report, "targets") skipped += rf_field_is(target, "verdict", "skipped");
  size_t targets = rf_field_length(report, "targets") - skipped;
  long long runs = rf_field_count(report, "runs");
  RF_SCOPED char *text = rf_format("%zu new finding%s and %zu known in %lld run%s of %zu target%s.",
                                   found, rf_plural(found), known, runs, rf_plural((uint64_t)runs),
                                   targets, rf_plural(targets));
  if (skipped > 0)
    rf_append(&text, " %zu more %s skipped.", skipped, skipped == 1 ? "was" : "were");
  if (!rf_field_flag(report, "complete")) rf_append(&text, " The results are incomplete.");
  json_object_set_new(report, "summary", json_string(text));
}

json_t *rf_merge_results(char *const *folders, bool partial) {
  json_t *report =
      json_pack("{s:i,s:s,s:s,s:i,s:[],s:[],s:[],s:[],s:[],s:[],s:[],s:[]}", "version",
                REPORT_VERSION, "verdict", "", "summary", "", "runs", 0, "commits", "problems",
                "notes", "findings", "disappeared", "diverged", "targets", "shards");
  json_object_set_new(report, "by_name", json_object());
  for (; *folders != NULL; folders++) add_shard(report, *folders);
  RF_EACH(target, report, "targets") {
    rf_trace_curve(target);
    json_object_del(target, "searches");
  }
  RF_EACH(shard, report, "shards") {
    check_siblings(report, shard, partial);
    RF_EACH(known, shard, "known") check_known(report, known);
    json_object_del(shard, "results");
    json_object_del(shard, "known");
    json_object_del(shard, "unlisted");
  }
  give_verdicts(report);
  note_thin_targets(report);
  sum_up(report);
  json_object_del(report, "by_name");
  rf_fields_clean(report);
  return report;
}
