#include "supervisor/search/mismatch.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/result.h"

static uint32_t first_misfit(const rf_record *record, const rf_case *replayed) {
  uint32_t step = record->log.diverged_at;
  if (!replayed->has_hash || replayed->event_count == 0) return step;
  bool reached = record->event_count >= replayed->event_count;
  if (reached ? record->checkpoint.hash == replayed->hash : record->state != RF_RECORD_FINISHED) {
    return step;
  }
  uint32_t events_differ_at = reached ? record->checkpoint.step : record->log.steps;
  if (events_differ_at == 0) events_differ_at = 1;
  return step != 0 && step < events_differ_at ? step : events_differ_at;
}

uint32_t rf_divergence(const rf_record *record, const rf_case *replayed) {
  if (!replayed->scheduled) return 0;
  uint32_t step = first_misfit(record, replayed);
  // The same steps would have got stuck again, so a run that ends left them where the case stops.
  bool was_stuck =
      strcmp(replayed->rule, "deadlock") == 0 || strcmp(replayed->rule, "livelock") == 0;
  if (step != 0 || !was_stuck || record->state != RF_RECORD_FINISHED) return step;
  return replayed->fair_from > 1 ? replayed->fair_from - 1 : 1;
}

static void add(json_t *phrases, char *phrase) {
  json_array_append_new(phrases, rf_json_text(phrase));
  free(phrase);
}

// A published case keeps its subject's name and version, and not the path that follows the comma.
static bool agrees(const char *recorded, const char *now) {
  size_t length = strlen(recorded);
  return strncasecmp(recorded, now, length) == 0 && (now[length] == '\0' || now[length] == ',');
}

static void compare(json_t *phrases, const char *what, const char *recorded, const char *now) {
  if (recorded[0] == '\0' || agrees(recorded, now)) return;
  add(phrases, rf_format("%s was %s and is now %s", what, recorded, now[0] ? now : "unknown"));
}

static const rf_named_draw *find_draw(const rf_record *record, const char *name) {
  for (uint32_t i = 0; i < record->draw_count; i++) {
    if (strcmp(record->draws[i].name, name) == 0) return &record->draws[i];
  }
  return NULL;
}

// A misspelt name would otherwise read as zero and go unnoticed. NULL if the draw was as given.
static char *describe_lost_draw(const rf_record *record, const rf_named_draw *given) {
  const rf_named_draw *drawn = find_draw(record, given->name);
  if (drawn == NULL && given->value != 0) return rf_format("%s was not drawn", given->name);
  if (drawn == NULL || drawn->value >= given->value) return NULL;
  return rf_format("%s is at most %u, not %u", given->name, drawn->value, given->value);
}

// The scheduler makes its own draws only in a run that needs them.
char *rf_first_lost_draw(const rf_record *record, const rf_case *replayed) {
  char *phrase = NULL;
  for (uint32_t i = 0; i < replayed->draw_count && phrase == NULL; i++) {
    const rf_named_draw *given = &replayed->draws[i];
    bool is_schedulers = strncmp(given->name, "scheduler.", strlen("scheduler.")) == 0;
    if (!is_schedulers) phrase = describe_lost_draw(record, given);
  }
  return phrase;
}

static void compare_draws(json_t *phrases, const rf_record *record, const rf_case *replayed) {
  enum { MOST_PHRASES = 12 };
  for (uint32_t i = 0; i < replayed->draw_count && json_array_size(phrases) < MOST_PHRASES; i++) {
    char *phrase = describe_lost_draw(record, &replayed->draws[i]);
    if (phrase != NULL) add(phrases, phrase);
  }
}

json_t *rf_mismatches(const rf_runner *runner, const rf_case *replayed) {
  rf_case now = rf_case_of(&runner->child, &runner->launch, NULL);
  json_t *phrases = json_array();
  compare(phrases, "the target", replayed->target, now.target);
  compare(phrases, "the commit", replayed->commit, now.commit);
  compare(phrases, "the sanitizer", replayed->sanitizer, now.sanitizer);
  compare(phrases, "the subject", replayed->subject, now.subject);
  compare_draws(phrases, &runner->child.shared->record, replayed);
  rf_case_free(&now);
  return phrases;
}
