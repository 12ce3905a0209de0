#include "protocol/case.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"

// A message is one line of a file and may be shown on a terminal.
static void copy_line(char *to, size_t size, const char *from) {
  rf_copy_text(to, size, from + strspn(from, " \t\r\n"));
  size_t length = 0;
  for (size_t i = 0; to[i] != '\0'; i++) {
    if ((unsigned char)to[i] < ' ' || to[i] == 0x7f) to[i] = ' ';
    if (to[i] != ' ') length = i + 1;
  }
  to[length] = '\0';
}

static void keep_nonzero_draws(rf_case *made, const rf_record *record) {
  made->draws = rf_allocate(record->draw_count, sizeof *made->draws);
  for (uint32_t i = 0; i < record->draw_count; i++) {
    if (record->draws[i].value != 0) made->draws[made->draw_count++] = record->draws[i];
  }
}

rf_case rf_case_from_record(const rf_record *record, const rf_finding *finding) {
  const rf_sched_log *log = &record->log;
  rf_mark mark = finding != NULL ? finding->mark : rf_record_mark(record);
  rf_case made = {.scheduled = record->scheduled,
                  .input_size = record->input_size,
                  .max_delay_ms = record->max_delay_ms};
  if (finding != NULL) {
    RF_SET_TEXT(made.rule, finding->rule);
    copy_line(made.message, sizeof made.message, finding->message);
  }
  keep_nonzero_draws(&made, record);
  made.input = rf_duplicate(record->input, record->input_size, 1);
  if (!made.scheduled) return made;

  made.decision_count = mark.decision_count;
  made.decisions = rf_duplicate(log->decisions, mark.decision_count, sizeof *made.decisions);
  bool was_fair = log->fair_from != 0 && log->fair_from <= mark.step;
  made.fair_from = was_fair ? log->fair_from : mark.step + 1;
  made.has_hash = true;
  made.event_count = mark.event_count;
  made.hash = mark.hash;
  return made;
}

rf_case rf_case_copy(const rf_case *original) {
  rf_case copy = *original;
  copy.draws = rf_duplicate(original->draws, original->draw_count, sizeof *copy.draws);
  copy.input = rf_duplicate(original->input, original->input_size, 1);
  copy.decisions =
      rf_duplicate(original->decisions, original->decision_count, sizeof *copy.decisions);
  copy.anchors = copy.thread_anchors = NULL;
  copy.options = NULL;
  copy.seen = NULL;
  copy.option_count = copy.seen_count = 0;
  for (uint32_t i = 0; i < original->option_count; i++) {
    rf_case_set_option(&copy, original->options[i].name, original->options[i].value);
  }
  for (uint32_t i = 0; i < original->seen_count; i++) {
    rf_case_add_seen(&copy, original->seen[i].text);
  }
  return copy;
}

void rf_case_free(rf_case *owned) {
  free(owned->draws);
  free(owned->input);
  free(owned->decisions);
  free(owned->anchors);
  free(owned->thread_anchors);
  free(owned->options);
  free(owned->seen);
  *owned = (rf_case){0};
}

void rf_shift_decisions(rf_case *edited, uint32_t from, int64_t points) {
  uint16_t thread = edited->decisions[from].thread;
  unsigned counter = rf_decision_counter(&edited->decisions[from]);
  for (uint32_t i = from; i < edited->decision_count; i++) {
    rf_decision *decision = &edited->decisions[i];
    if (decision->thread != thread || rf_decision_counter(decision) != counter) continue;
    int64_t point = decision->point + points;
    decision->point = point > 0 ? (uint32_t)point : 1;
  }
}

bool rf_is_same_finding(const rf_case *recorded, const rf_case *found) {
  if (!rf_rules_share_name(recorded->rule, found->rule)) return false;
  bool is_same_build = strcmp(recorded->build, found->build) == 0;
  if (is_same_build) return rf_places_agree(&recorded->place, &found->place);
  rf_place unused;
  const char *asserted = rf_place_in_message(recorded->message, &unused);
  const char *asserted_now = rf_place_in_message(found->message, &unused);
  if (rf_rule_is(found->rule, RF_KNOWN_BY_TEXT) && asserted != NULL && asserted_now != NULL) {
    return strcasecmp(asserted, asserted_now) == 0;
  }
  const char *function = recorded->place.function;
  const char *function_now = found->place.function;
  return function[0] == '\0' || function_now[0] == '\0' || strcasecmp(function, function_now) == 0;
}

static rf_case_option *find_option(const rf_case *searched, const char *name) {
  for (uint32_t i = 0; i < searched->option_count; i++) {
    if (strcmp(searched->options[i].name, name) == 0) return &searched->options[i];
  }
  return NULL;
}

const char *rf_case_get_option(const rf_case *searched, const char *name) {
  const rf_case_option *option = find_option(searched, name);
  return option != NULL ? option->value : NULL;
}

bool rf_case_set_option(rf_case *changed, const char *name, const char *value) {
  rf_case_option *option = find_option(changed, name);
  if (option == NULL) {
    if (changed->option_count == RF_MAX_CASE_OPTIONS) return false;
    changed->options = rf_grow(changed->options, changed->option_count, sizeof *option);
    option = &changed->options[changed->option_count++];
    RF_SET_TEXT(option->name, name);
  }
  copy_line(option->value, sizeof option->value, value);
  return true;
}

bool rf_case_add_seen(rf_case *changed, const char *text) {
  if (changed->seen_count == RF_MAX_SEEN) return false;
  changed->seen = rf_grow(changed->seen, changed->seen_count, sizeof *changed->seen);
  rf_seen *seen = &changed->seen[changed->seen_count++];
  copy_line(seen->text, sizeof seen->text, text);
  return true;
}

static bool has_extension(const char *path, const char *extension) {
  size_t length = strlen(path);
  return length >= strlen(extension) &&
         strcasecmp(path + length - strlen(extension), extension) == 0;
}

// Issue trackers take attachments only under extensions that they know.
bool rf_is_named_as_case(const char *path) {
  return has_extension(path, ".case") || has_extension(path, ".case.txt");
}

bool rf_draw_name_is_well_formed(const char *name) {
  size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_");
  return length > 0 && length < RF_DRAW_NAME_SIZE && name[length] == '\0';
}
