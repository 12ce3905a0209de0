#include "supervisor/timeline/symbols.h"

#include <ctype.h>
#include <string.h>

#include "base/util.h"

static bool has_any(const char *text, const char *const *parts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strstr(text, parts[i]) != NULL) return true;
  }
  return false;
}

static bool is_in_file(const rf_place *place, const char *name) {
  return strncmp(place->line, name, strlen(name)) == 0;
}

static bool ends_in_word(const char *function, const char *word) {
  const char *last = function + strlen(function);
  while (last > function && isalpha((unsigned char)last[-1])) last--;
  return strcasecmp(last, word) == 0;
}

// Every lock passes through these, so they say nothing of this one.
static bool is_lock_wrapper(const rf_place *place) {
  static const char *const parts[] = {"Mutex::", "Guard::", "wait_until", "wait_for"};
  return ends_in_word(place->function, "lock") || ends_in_word(place->function, "unlock") ||
         has_any(place->function, parts, RF_COUNT(parts)) || is_in_file(place, "lock.h:") ||
         is_in_file(place, "mutex.h:") || is_in_file(place, "mutex.cc:");
}

// And every failure through these. In C++, a failed check is often a message that aborts as it
// ends.
static bool is_reporter(const rf_place *place) {
  static const char *const messages[] = {"LogMessage::", "LogMessageFatal::", "Log::~"};
  static const char *const words[] = {"assert", "abort", "fatal", "panic", "die", "fail"};
  for (size_t i = 0; i < RF_COUNT(words); i++) {
    if (ends_in_word(place->function, words[i])) return true;
  }
  return has_any(place->function, messages, RF_COUNT(messages));
}

// A return address is just past its call. Of modules that had the address in turn, the last counts.
static const rf_symbol *symbol_at(const rf_symbols *symbols, uintptr_t address) {
  static const rf_symbol unknown = {.owner = RF_RUNTIME_CODE};
  const rf_identity *identity = symbols->identity;
  for (const rf_module *module = identity->modules + identity->module_count;
       module-- > identity->modules;) {
    if (address <= module->begin || address > module->end) continue;
    return rf_symbolize(symbols->symbolizer, module, address - module->base - 1);
  }
  return &unknown;
}

static const rf_frame *first_frame(const rf_symbol *symbol, bool (*is_dull)(const rf_place *)) {
  const rf_frame *best = NULL;
  for (size_t i = 0; i < symbol->frame_count; i++) {
    const rf_frame *frame = &symbol->frames[i];
    if (frame->is_library || (is_dull != NULL && is_dull(&frame->place))) continue;
    if (frame->has_line) return frame;
    if (best == NULL) best = frame;
  }
  return best;
}

// A line of the caller's says more than an offset in a library. Not so of a plugin's host, such as
// an interpreter, which makes every call from the same few lines.
static rf_place choose(const rf_symbols *symbols, const uintptr_t *frames, size_t count,
                       bool (*is_dull)(const rf_place *)) {
  const rf_frame *best = NULL;
  bool is_in_plugin = false;
  for (size_t i = 0; i < count && frames[i] != 0; i++) {
    const rf_symbol *symbol = symbol_at(symbols, frames[i]);
    const rf_frame *frame = first_frame(symbol, is_dull);
    if (frame == NULL) continue;
    if (is_in_plugin && !symbol->is_in_plugin) break;
    if (frame->has_line) return frame->place;
    if (best != NULL) continue;
    best = frame;
    is_in_plugin = symbol->is_in_plugin;
  }
  return best != NULL ? best->place : (rf_place){0};
}

// With no debug information, a thread's whole loop may go by the name of std::thread's template.
rf_place rf_place_of_step(const rf_symbols *symbols, const rf_trace_entry *entry) {
  rf_place place = choose(symbols, entry->frames, RF_TRACE_FRAMES, is_lock_wrapper);
  for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0 && place.line[0] == '\0'; i++) {
    const rf_symbol *symbol = symbol_at(symbols, entry->frames[i]);
    const rf_frame *frame = symbol->frames;
    if (symbol->frame_count > 0 && frame->is_template && !frame->has_line) place = frame->place;
  }
  return place;
}

rf_place rf_place_of_failure(const rf_symbols *symbols, const uintptr_t *frames) {
  return choose(symbols, frames, RF_FINDING_FRAMES, is_reporter);
}

rf_place rf_place_of_access(const rf_symbols *symbols, const uintptr_t *frames) {
  return choose(symbols, frames, RF_FINDING_FRAMES, NULL);
}

rf_place rf_place_of_caller(const rf_symbols *symbols, const rf_trace_entry *entry) {
  bool in_scenario = false;
  for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0; i++) {
    const rf_symbol *symbol = symbol_at(symbols, entry->frames[i]);
    const rf_frame *frame = first_frame(symbol, is_lock_wrapper);
    if (frame == NULL || !frame->has_line) continue;
    if (symbol->owner != RF_SCENARIO_CODE) return in_scenario ? frame->place : (rf_place){0};
    in_scenario = true;
  }
  return (rf_place){0};
}

size_t rf_stack_of_step(const rf_symbols *symbols, const rf_trace_entry *entry, rf_place *places,
                        size_t most) {
  size_t count = 0;
  for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0; i++) {
    const rf_symbol *symbol = symbol_at(symbols, entry->frames[i]);
    for (size_t j = 0; j < symbol->frame_count && count < most; j++) {
      if (!symbol->frames[j].is_library) places[count++] = symbol->frames[j].place;
    }
  }
  return count;
}
