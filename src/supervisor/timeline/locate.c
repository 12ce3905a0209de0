#include "supervisor/timeline/locate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// A frame has "(module+0x1f30)", or else begins with its address. The result is one past that, as
// a return address is, and 1 if the module is not known.
static uintptr_t address_in_frame(const rf_identity *identity, char *frame) {
  char *plus = strstr(frame, "+0x");
  if (plus == NULL) return strtoull(frame, NULL, 16) + 1;
  *plus = '\0';
  const char *bracket = strrchr(frame, '(');
  for (uint32_t i = 0; i < identity->module_count && bracket != NULL; i++) {
    const rf_module *module = &identity->modules[i];
    if (strcmp(basename(module->path), basename(bracket + 1)) != 0) continue;
    return module->base + strtoull(plus + 1, NULL, 16) + 1;
  }
  return 1;
}

// The place of the next stack in a report's lines, which it uses up.
static rf_place place_of_next_stack(const rf_symbols *symbols, char **lines) {
  uintptr_t frames[RF_FINDING_FRAMES] = {0};
  size_t count = 0;
  for (char *line; (line = strsep(lines, "\n")) != NULL;) {
    line += strspn(line, " ");
    if (line[0] != '#' && count > 0) break;
    if (line[0] != '#' || count == RF_FINDING_FRAMES) continue;
    frames[count++] = address_in_frame(symbols->identity, line + strcspn(line, " "));
  }
  return rf_place_of_access(symbols, frames);
}

// What depends on the schedule cannot be the place, so of two the choice goes by name.
static rf_place lesser(rf_place one, rf_place other) {
  return other.line[0] == '\0' || (one.line[0] != '\0' && strcmp(one.line, other.line) <= 0)
             ? one
             : other;
}

// Either access of a race may come second, and a stack may overflow anywhere in a recursion.
static rf_place place_in_report(const rf_symbols *symbols, const char *report) {
  if (strstr(report, "Sanitizer: stack-overflow") != NULL) return (rf_place){0};
  RF_SCOPED char *copy = rf_format("%s", report);
  char *lines = copy;
  rf_place place = place_of_next_stack(symbols, &lines);
  if (strstr(report, "ThreadSanitizer: data race") != NULL &&
      strstr(report, "failed to restore the stack") == NULL) {
    place = lesser(place, place_of_next_stack(symbols, &lines));
  }
  return place;
}

static const rf_trace_entry *blocker_of(const rf_trace_entry *const *waits,
                                        const rf_trace_entry *wait) {
  return wait->other < RF_MAX_THREADS ? waits[wait->other] : NULL;
}

static bool is_in_cycle(const rf_trace_entry *const *waits, const rf_trace_entry *wait) {
  const rf_trace_entry *next = blocker_of(waits, wait);
  for (unsigned hops = 0; next != NULL && next != wait && hops < RF_MAX_THREADS; hops++) {
    next = blocker_of(waits, next);
  }
  return next == wait;
}

// A wait in a cycle, if there is one; or else the wait that holds up the first thread in the end.
static rf_place place_of_deadlock(const rf_symbols *symbols, const rf_sched_log *log) {
  const rf_trace_entry *waits[RF_MAX_THREADS] = {0};
  const rf_trace_entry *last = NULL;
  for (const rf_trace_entry *entry = log->trace; entry < log->trace + log->trace_count; entry++) {
    if (entry->kind != RF_TRACE_STUCK) continue;
    waits[entry->thread] = entry;
    if (last == NULL) last = entry;
  }
  rf_place place = {0};
  bool has_cycle = false;
  for (unsigned id = 0; id < RF_MAX_THREADS; id++) {
    if (waits[id] == NULL || !is_in_cycle(waits, waits[id])) continue;
    has_cycle = true;
    if (waits[id]->op != RF_OP_JOIN) place = lesser(place, rf_place_of_step(symbols, waits[id]));
  }
  if (has_cycle || last == NULL) return place;
  while (blocker_of(waits, last) != NULL) last = blocker_of(waits, last);
  return rf_place_of_step(symbols, last);
}

rf_place rf_locate(const rf_symbols *symbols, const rf_sched_log *log, const rf_finding *finding,
                   const char *report) {
  rf_placing placing = rf_rule_named(finding->rule)->placing;
  // Such a finding has frames only if it is blamed on a fault, and is then placed at that call.
  if (placing == RF_UNPLACED) return rf_place_of_access(symbols, finding->frames);
  bool has_stacks = report != NULL && strstr(report, "Sanitizer") != NULL;
  if (placing == RF_PLACED_AT_WAIT && !has_stacks) return place_of_deadlock(symbols, log);
  rf_place place =
      has_stacks ? place_in_report(symbols, report) : rf_place_of_failure(symbols, finding->frames);
  // The message's line holds even where a compiler has merged two such calls.
  if (rf_rule_is(finding->rule, RF_NAMES_ITS_LINE)) rf_place_in_message(finding->message, &place);
  return place;
}

void rf_reword_summary(char message[RF_MESSAGE_SIZE], const rf_place *place) {
  char *kind = strstr(message, "Sanitizer: ");
  if (kind == NULL || place->line[0] == '\0' || strstr(kind, " leaked in ") != NULL) return;
  // The kind is words. What follows it is a path with a line, or a module in brackets.
  char *end = strchr(kind, ' ');
  for (; *end == ' '; end += 1 + strcspn(end + 1, " ")) {
    size_t length = strcspn(end + 1, " ");
    if (strcspn(end + 1, "/:+.") < length || strncmp(end, " in ", 4) == 0) break;
  }
  snprintf(end, (size_t)(message + RF_MESSAGE_SIZE - end), " %s%s%s", place->line,
           place->function[0] != '\0' ? " in " : "", place->function);
}
