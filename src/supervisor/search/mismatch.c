#include "supervisor/search/mismatch.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/outcome.h"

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

const rf_named_draw *rf_find_draw(const rf_named_draw *draws, uint32_t count, const char *name) {
  for (uint32_t i = 0; i < count; i++) {
    if (strcmp(draws[i].name, name) == 0) return &draws[i];
  }
  return NULL;
}

// A misspelt name would otherwise read as zero and go unnoticed. NULL if the draw was as given.
static char *describe_lost_draw(const rf_case *ran, const rf_named_draw *given) {
  const rf_named_draw *drawn = rf_find_draw(ran->draws, ran->draw_count, given->name);
  if (drawn == NULL && given->value != 0) return rf_format("%s was not drawn", given->name);
  if (drawn == NULL || drawn->value >= given->value) return NULL;
  return rf_format("%s is at most %u, not %u", given->name, drawn->value, given->value);
}

bool rf_is_own_draw(const rf_named_draw *draw) {
  return strncmp(draw->name, "scheduler.", strlen("scheduler.")) != 0;
}

char *rf_first_lost_draw(const rf_case *ran, const rf_case *replayed) {
  char *phrase = NULL;
  for (uint32_t i = 0; i < replayed->draw_count && phrase == NULL; i++) {
    const rf_named_draw *given = &replayed->draws[i];
    if (rf_is_own_draw(given)) phrase = describe_lost_draw(ran, given);
  }
  return phrase;
}

static void compare_draws(json_t *phrases, const rf_case *ran, const rf_case *replayed) {
  enum { MOST_PHRASES = 12 };
  for (uint32_t i = 0; i < replayed->draw_count && json_array_size(phrases) < MOST_PHRASES; i++) {
    char *phrase = describe_lost_draw(ran, &replayed->draws[i]);
    if (phrase != NULL) add(phrases, phrase);
  }
}

json_t *rf_mismatches(const rf_case *ran, const rf_case *replayed) {
  json_t *phrases = json_array();
  compare(phrases, "the target", replayed->target, ran->target);
  compare(phrases, "the commit", replayed->commit, ran->commit);
  compare(phrases, "the sanitizer", replayed->sanitizer, ran->sanitizer);
  compare(phrases, "the subject", replayed->subject, ran->subject);
  compare_draws(phrases, ran, replayed);
  return phrases;
}
