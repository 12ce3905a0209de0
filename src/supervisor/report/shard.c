#include "supervisor/report/shard.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/files.h"
#include "supervisor/report/fields.h"
#include "supervisor/search/journal.h"

#define PROBLEM(shard, ...) rf_field_remark(shard, "problems", __VA_ARGS__)

typedef struct {
  json_t *shard;
  json_t *running;   // by id: the commands that have begun and not ended
  json_t *searches;  // by id and target
  bool is_too_new;
} reading;

static void take_begin(reading *state, json_t *record) {
  long long version = rf_field_count(record, "version");
  if (version > RF_JOURNAL_VERSION) {
    PROBLEM(state->shard, "its results are of version %lld, and this riffle reads up to %d",
            version, RF_JOURNAL_VERSION);
    state->is_too_new = true;
    return;
  }
  json_object_set(state->running, rf_field_text(record, "id"), record);
  if (rf_field_count(record, "shards") == 0) return;
  if (rf_field_count(state->shard, "shards") > 0) PROBLEM(state->shard, "two jobs wrote to it");
  rf_fields_copy(state->shard, record, "id", "shard", "shards", "seed", "started", "commit",
                 "known", NULL);
}

static bool is_whole_search(const json_t *record) {
  RF_EACH(finding, record, "findings") {
    if (rf_field_is(finding, "rule", "")) return false;
  }
  return !rf_field_is(record, "target", "") && json_is_array(json_object_get(record, "findings"));
}

static bool take_search(reading *state, json_t *record) {
  if (!is_whole_search(record)) return false;
  RF_SCOPED char *key =
      rf_format("%s %s", rf_field_text(record, "id"), rf_field_text(record, "target"));
  json_object_set(state->searches, key, record);
  return true;
}

static void take_canary(json_t *shard, const json_t *record) {
  if (rf_field_flag(record, "found")) {
    rf_field_include(shard, "canaries", json_string(rf_field_text(record, "target")));
  } else {
    PROBLEM(shard, "the planted bug %s went unfound in %lld runs, so a clean run means nothing",
            rf_field_text(record, "target"), rf_field_count(record, "runs"));
  }
}

// Returns false if the record is damaged. Other kinds are a later release's, and are passed over.
static bool take_record(reading *state, json_t *record) {
  const char *kind = rf_field_text(record, "record");
  if (strcmp(kind, "result") == 0) return take_search(state, record);
  if (strcmp(kind, "begin") == 0) take_begin(state, record);
  if (strcmp(kind, "canary") == 0) take_canary(state->shard, record);
  if (strcmp(kind, "problem") == 0) PROBLEM(state->shard, "%s", rf_field_text(record, "text"));
  if (strcmp(kind, "note") == 0)
    rf_field_remark(state->shard, "notes", "%s", rf_field_text(record, "text"));
  if (strcmp(kind, "end") == 0) {
    return json_object_del(state->running, rf_field_text(record, "id")) == 0;
  }
  return kind[0] != '\0';
}

static void read_records(reading *state, FILE *file) {
  enum { MAX_NAMED_LINES = 3 };
  char *line = NULL;
  size_t capacity = 0;
  size_t damaged = 0;
  ssize_t length = 0;
  for (size_t number = 1; !state->is_too_new && (length = getline(&line, &capacity, file)) > 0;
       number++) {
    if (strspn(line, " \r\n") == (size_t)length) continue;
    json_auto_t *record = json_loadb(line, (size_t)length, JSON_ALLOW_NUL, NULL);
    rf_fields_clean(record);
    if (!take_record(state, record) && ++damaged <= MAX_NAMED_LINES) {
      PROBLEM(state->shard, "line %zu of " RF_JOURNAL_NAME " is damaged or cut off", number);
    }
  }
  if (ferror(file)) PROBLEM(state->shard, "cannot read " RF_JOURNAL_NAME ": %s", strerror(errno));
  free(line);
}

// Whether the path is that of a finding's case, or of the original beside it.
static bool is_recorded(const json_t *shard, const char *path) {
  size_t stem =
      strlen(path) - strlen(rf_ends_with(path, ".original.case") ? ".original.case" : ".case");
  RF_EACH(search, shard, "results") {
    RF_EACH(finding, search, "findings") {
      const char *recorded = rf_field_text(finding, "case");
      if (strncmp(recorded, path, stem) == 0 && strcmp(recorded + stem, ".case") == 0) return true;
    }
  }
  return false;
}

static void list_unrecorded_in(json_t *shard, const char *folder, const char *target) {
  RF_SCOPED char *inner = rf_format("%s/%s", folder, target);
  RF_SCOPED_BY(rf_free_list) char **names = rf_list_folder(inner);
  for (char **name = names; name != NULL && *name != NULL; name++) {
    RF_SCOPED char *path = rf_format("%s/%s", target, *name);
    if (rf_ends_with(path, ".case") && !is_recorded(shard, path)) {
      rf_field_remark(shard, "unlisted", "%s/%s", folder, path);
    }
  }
}

// A case is saved before it is shrunk and recorded, and the job may have died in between.
static void list_unrecorded(json_t *shard, const char *folder) {
  RF_SCOPED_BY(rf_free_list) char **names = rf_list_folder(folder);
  for (char **name = names; name != NULL && *name != NULL; name++) {
    list_unrecorded_in(shard, folder, *name);
  }
}

static void conclude(reading *state) {
  const char *key = NULL;
  json_t *search = NULL;
  bool has_run = false;
  json_object_foreach(state->searches, key, search) {
    json_array_append(json_object_get(state->shard, "results"), search);
    has_run |= (rf_field_count(search, "runs") > 0 && rf_field_is(search, "skipped", ""));
    if (rf_field_is(search, "unjudged", "")) continue;
    PROBLEM(state->shard, "could not judge %s: %s", rf_field_text(search, "target"),
            rf_field_text(search, "unjudged"));
  }
  if (json_object_size(state->running) > 0) PROBLEM(state->shard, "it was cut off before its end");
  if (!has_run && rf_field_length(state->shard, "problems") == 0) {
    PROBLEM(state->shard, "it is empty: nothing ran");
  }
}

json_t *rf_read_shard(const char *folder) {
  json_t *shard = json_pack("{s:o,s:[],s:[],s:[]}", "folder", rf_json_text(folder), "problems",
                            "results", "canaries");
  RF_SCOPED char *path = rf_format("%s/" RF_JOURNAL_NAME, folder);
  FILE *file = fopen(path, "re");
  if (file != NULL) {
    reading state = {.shard = shard, .running = json_object(), .searches = json_object()};
    read_records(&state, file);
    fclose(file);
    conclude(&state);
    json_decref(state.running);
    json_decref(state.searches);
  } else if (errno != ENOENT) {
    PROBLEM(shard, "cannot read " RF_JOURNAL_NAME ": %s", strerror(errno));
  } else {
    PROBLEM(shard, rf_is_folder(folder) ? "it is empty of results: there is no " RF_JOURNAL_NAME
                                        : "it is missing: there is no such folder");
  }
  if (rf_field_length(shard, "problems") > 0) list_unrecorded(shard, folder);
  return shard;
}
