// The committed cases, which are replayed, and the inputs that one night carries to the next.
#include <errno.h>
#include <string.h>

#include "supervisor/files.h"
#include "supervisor/nightly/inputs.h"
#include "supervisor/nightly/night.h"
#include "supervisor/nightly/replay_words.h"
#include "supervisor/report/fields.h"

enum { MAX_CASE_BYTES = 64 << 20 };

// From the working folder if it is inside, so that a command suits any checkout. NULL if it is not
// there.
static char *shortest(const char *path) {
  RF_SCOPED char *whole = realpath(path, NULL);
  const char *inner = rf_path_inside(".", whole);
  if (whole == NULL) return NULL;
  return rf_format("%s%s", inner != NULL && inner[0] == '-' ? "./" : "", inner ? inner : whole);
}

static char *copy_case(const char *folder, const rf_entry *entry, const char *path) {
  size_t size = 0;
  RF_SCOPED char *bytes = rf_read_file(path, MAX_CASE_BYTES, &size);
  RF_SCOPED char *home = rf_format("%s/%s", folder, entry->target ? entry->name : "cases");
  const char *name = basename(path);
  size_t length = strlen(name) - (rf_ends_with(name, ".case") ? strlen(".case") : 0);
  RF_SCOPED char *stem = rf_format("%s/%.*s", home, (int)length, name);
  return bytes != NULL && rf_make_folders(home) ? rf_save_new_file(stem, "case", bytes, size)
                                                : NULL;
}

// A result folder holds every case that it names.
static void keep_case(const char *folder, const rf_entry *entry, json_t *finding) {
  json_object_del(finding, "replay");
  json_object_del(finding, "original");
  RF_SCOPED char *path = realpath(rf_field_text(finding, "case"), NULL);
  bool is_outside = path != NULL && rf_path_inside(folder, path) == NULL;
  RF_SCOPED char *copy = is_outside ? copy_case(folder, entry, path) : NULL;
  RF_SCOPED char *kept = realpath(copy != NULL ? copy : rf_field_text(finding, "case"), NULL);
  json_object_set_new(finding, "case", rf_json_text(rf_path_inside(folder, kept)));
}

static void record_failure(rf_night *night, const rf_entry *entry, json_t *result) {
  RF_EACH(finding, result, "findings") {
    keep_case(night->settings->folder, entry, finding);
    if (entry->target == NULL) rf_note_replay_words(entry, finding);
  }
  json_object_set_new(result, "target", rf_json_text(entry->name));
  json_object_set_new(result, "id", json_sprintf("corpus %s", rf_field_text(result, "file")));
  json_object_set_new(result, "command", json_string("replay"));
  if (entry->target != NULL && entry->target->mention != NULL) {
    json_object_set_new(result, "target_path", rf_json_text(entry->target->mention));
  }
  rf_journal_note(night->journal, "result", json_incref(result));
}

// Each file that fails has a record of its own, and one record stands for all that pass.
static void record_replays(rf_night *night, const rf_entry *entry, const json_t *results) {
  json_t *passed = json_pack("{s:s,s:o,s:i,s:[],s:[]}", "command", "replay", "target",
                             rf_json_text(entry->name), "runs", 0, "findings", "diverged");
  for (size_t i = 0; i < json_array_size(results); i++) {
    json_t *result = json_array_get(results, i);
    if (rf_field_length(result, "findings") > 0 || !rf_field_is(result, "unjudged", "")) {
      record_failure(night, entry, result);
      continue;
    }
    rf_field_add(passed, "runs", rf_field_count(result, "runs"));
    if (!rf_field_is(result, "verdict", "diverged")) continue;
    rf_field_include(passed, "diverged", json_string(basename(rf_field_text(result, "file"))));
  }
  rf_journal_note(night->journal, "result", passed);
}

static void replay_corpus(rf_night *night, const rf_entry *entry) {
  RF_SCOPED char *own = entry->target ? rf_format("%s/corpus", entry->target->folder) : NULL;
  RF_SCOPED char *corpus = shortest(own != NULL ? own : entry->cases);
  RF_SCOPED_BY(rf_free_list) char **names = corpus != NULL ? rf_list_folder(corpus) : NULL;
  if (names == NULL || names[0] == NULL) return;
  rf_words words = {0};
  rf_add_word(&words, "replay");
  rf_add_word(&words, corpus);
  rf_words_add(&words, rf_format("--out=%s", night->settings->folder));
  rf_add_replay_words(entry, &words);
  RF_SCOPED char *subject = rf_describe_entry(night, entry);
  json_auto_t *results =
      rf_night_run(night, &(rf_night_command){words, subject, .input = entry->input});
  record_replays(night, entry, results);
}

static bool is_correct_target(const rf_entry *entry) {
  return !entry->is_canary && entry->target != NULL && entry->target->planted_in[0] == '\0';
}

void rf_replay_corpora(rf_night *night) {
  const rf_plan_file *plan = night->settings->plan;
  for (size_t i = 0; i < plan->count && rf_night_goes_on(night); i++) {
    const rf_entry *entry = &plan->entries[i];
    if (is_correct_target(entry) || entry->cases != NULL) replay_corpus(night, entry);
  }
}

static bool grows_corpus(const rf_entry *entry) {
  return is_correct_target(entry) && entry->target->can_fuzz;
}

static bool carry(rf_night *night, const json_t *names, const char *from, const char *to) {
  if (rf_copy_inputs(names, from, to)) return true;
  rf_night_problem(night, "cannot copy inputs to %s: %s", to, strerror(errno));
  return false;
}

void rf_carry_in(rf_night *night) {
  const rf_night_settings *settings = night->settings;
  for (size_t i = 0; i < settings->plan->count; i++) {
    const rf_entry *entry = &settings->plan->entries[i];
    if (!grows_corpus(entry)) continue;
    RF_SCOPED char *carried = rf_format("%s/%s", settings->carried, entry->name);
    RF_SCOPED char *own = rf_format("%s/%s/corpus", settings->folder, entry->name);
    json_auto_t *names = rf_inputs_in(carried);
    carry(night, names, carried, own);
  }
}

// Inputs that there is no time to weigh are all kept, for another night.
static void carry_out(rf_night *night, const rf_target *target, double time_s) {
  RF_SCOPED char *carried = rf_format("%s/%s", night->settings->carried, target->name);
  RF_SCOPED char *own = rf_format("%s/%s/corpus", night->settings->folder, target->name);
  json_auto_t *grown = rf_inputs_in(own);
  bool is_weighed = json_object_size(grown) > 0 && time_s > 0.01;
  json_auto_t *needed = is_weighed ? rf_minimise_inputs(target, grown, own, time_s) : NULL;
  if (is_weighed && needed == NULL) {
    rf_night_problem(night, "the inputs of %s could not be minimised", target->name);
  }
  const json_t *kept = needed != NULL ? needed : grown;
  if (!carry(night, kept, own, carried)) return;
  rf_prune_inputs(grown, kept, own);
  rf_prune_inputs(grown, kept, carried);
  rf_night_say("%s: %zu of %zu inputs carry over", target->name, json_object_size(kept),
               json_object_size(grown));
}

size_t rf_count_corpora(const rf_plan_file *plan) {
  size_t count = 0;
  for (size_t i = 0; i < plan->count; i++) count += grows_corpus(&plan->entries[i]);
  return count;
}

void rf_carry_out(rf_night *night) {
  const rf_plan_file *plan = night->settings->plan;
  size_t left = rf_count_corpora(plan);
  for (size_t i = 0; i < plan->count && rf_night_goes_on(night); i++) {
    if (!grows_corpus(&plan->entries[i])) continue;
    carry_out(night, plan->entries[i].target, (night->end_s - rf_now_s()) / (double)left--);
  }
}
