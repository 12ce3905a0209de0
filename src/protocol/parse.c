// Reading a case from text.
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "protocol/case.h"
#include "protocol/pasted.h"
#include "protocol/preload.h"

enum { DRAW_SLOTS = 2 * RF_MAX_DRAWS, MAX_CORES = 1024 };

typedef struct {
  rf_case *parsed;
  rf_case_error *error;
  rf_lines lines;
  char *rest;            // of the line
  uint16_t *draw_slots;  // a hash table of draws by name: each is an index plus 1
  uint32_t met;          // a bit for each kind of line
  bool has_fair;
  bool has_anchor;
  bool ended;
  uint32_t version;
} parser;

__attribute__((format(printf, 2, 3))) static bool refuse(parser *in, const char *format, ...) {
  char *text = in->error->text;
  size_t used = (size_t)snprintf(text, sizeof in->error->text, "line %u: ", in->lines.number);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, sizeof in->error->text - used, format, arguments);
  va_end(arguments);
  return false;
}

// It is empty at the end of the line, and at a comment.
static char *next_word_as_written(parser *in, const char *separators) {
  char *word = in->rest + strspn(in->rest, separators);
  if (*word == '#') *word = '\0';
  in->rest = word + strcspn(word, separators);
  if (*in->rest != '\0') *in->rest++ = '\0';
  return word;
}

// In lower case.
static char *next_word(parser *in, const char *separators) {
  char *word = next_word_as_written(in, separators);
  for (char *at = word; *at != '\0'; at++) *at = (char)tolower((unsigned char)*at);
  return word;
}

static bool read_number(parser *in, const char *what, uint32_t max, uint32_t *number) {
  const char *word = next_word(in, " :");
  size_t digits = strspn(word, "0123456789");
  if (word[0] == '\0') return refuse(in, "%s is missing", what);
  if (word[digits] != '\0' || strtoull(word, NULL, 10) > max) {
    return refuse(in, "%s should be a number from 0 to %u, not \"%.40s\"", what, max, word);
  }
  *number = (uint32_t)strtoull(word, NULL, 10);
  return true;
}

static bool keep_text(parser *in, const char *what, const char *text, char *field, size_t size) {
  if (strlen(text) >= size) return refuse(in, "%s is over %zu bytes", what, size - 1);
  rf_copy_text(field, size, text);
  return true;
}

// The rest of the line, as it stands.
static bool read_text(parser *in, const char *what, char *field, size_t size) {
  const char *text = in->rest + strspn(in->rest, " ");
  in->rest += strlen(in->rest);
  return keep_text(in, what, text, field, size);
}

#define READ_TEXT(in, what, field) read_text(in, what, field, sizeof(field))
#define READ_WORD(in, what, field) keep_text(in, what, next_word(in, " "), field, sizeof(field))

static void drop_comment(parser *in) {
  char *end = strstr(in->rest, " #");
  while (end != NULL && end >= in->rest && *end == ' ') *end-- = '\0';
}

// A target's name keeps its letter case, and a program's may have spaces.
static bool read_target(parser *in) {
  drop_comment(in);
  return READ_TEXT(in, "the target's name", in->parsed->target);
}

static bool read_rule(parser *in) {
  if (!READ_WORD(in, "the rule's name", in->parsed->rule)) return false;
  return rf_rule_is_well_formed(in->parsed->rule) ||
         refuse(in, "\"%s\" is no rule's name", in->parsed->rule);
}

static bool read_message(parser *in) {
  return READ_TEXT(in, "the message", in->parsed->message);
}

// "LINE" or "LINE in FUNCTION", where a file's name may have spaces.
static bool read_place(parser *in) {
  rf_place *place = &in->parsed->place;
  drop_comment(in);
  char *space = strrchr(in->rest, ' ');
  if (space != NULL && space - in->rest > 3 && strncasecmp(space - 3, " in", 3) == 0) {
    if (!keep_text(in, "the function", space + 1, place->function, sizeof place->function)) {
      return false;
    }
    for (space[-3] = '\0', space -= 4; space >= in->rest && *space == ' ';) *space-- = '\0';
  }
  return READ_TEXT(in, "the place", place->line);
}

static bool read_cores(parser *in) {
  return read_number(in, "the count of cores", MAX_CORES, &in->parsed->machine.cores);
}

static bool read_clock(parser *in) {
  uint32_t seconds = 0;
  if (!read_number(in, "the time in seconds", UINT32_MAX, &seconds)) return false;
  in->parsed->machine.clock_s = seconds;
  return true;
}

static bool read_max_delay(parser *in) {
  uint32_t *delay_ms = &in->parsed->max_delay_ms;
  if (strncasecmp(in->rest + strspn(in->rest, " "), "none", 4) == 0) {
    *delay_ms = RF_ANY_DELAY;
    return strcmp(next_word(in, " "), "none") == 0 || refuse(in, "expected \"none\" or a number");
  }
  if (!read_number(in, "the delay in milliseconds", RF_ANY_DELAY - 1, delay_ms)) return false;
  if (*delay_ms == 0) *delay_ms = 1;
  return true;
}

static bool read_sanitizer(parser *in) {
  return READ_WORD(in, "the sanitizer's name", in->parsed->sanitizer);
}

static bool read_commit(parser *in) {
  return READ_WORD(in, "the commit", in->parsed->commit);
}

static bool read_build(parser *in) {
  return READ_WORD(in, "the build", in->parsed->build);
}

static bool read_subject(parser *in) {
  return READ_TEXT(in, "the subject", in->parsed->subject);
}

static bool read_option(parser *in) {
  const char *name = next_word(in, " ");
  char value[RF_MESSAGE_SIZE];
  if (!rf_draw_name_is_well_formed(name)) return refuse(in, "\"%.60s\" is no option's name", name);
  if (rf_case_get_option(in->parsed, name) != NULL) return refuse(in, "a second option %s", name);
  if (!READ_TEXT(in, "the option's value", value)) return false;
  return rf_case_set_option(in->parsed, name, value) ||
         refuse(in, "over %d options", RF_MAX_CASE_OPTIONS);
}

static bool read_seen(parser *in) {
  char text[RF_MESSAGE_SIZE];
  if (!READ_TEXT(in, "the event", text)) return false;
  return rf_case_add_seen(in->parsed, text) || refuse(in, "over %d events seen", RF_MAX_SEEN);
}

// The slot that holds the name's draw, or the free one where it would go.
static uint16_t *slot_of(parser *in, const char *name) {
  if (in->draw_slots == NULL) in->draw_slots = rf_allocate(DRAW_SLOTS, sizeof *in->draw_slots);
  for (uint64_t at = rf_scramble(rf_hash_text(0, name));; at++) {
    uint16_t *slot = &in->draw_slots[at % DRAW_SLOTS];
    if (*slot == 0 || strcmp(in->parsed->draws[*slot - 1].name, name) == 0) return slot;
  }
}

static bool read_draw(parser *in) {
  rf_case *parsed = in->parsed;
  const char *name = next_word(in, " ");
  if (!rf_draw_name_is_well_formed(name)) return refuse(in, "\"%.60s\" is no draw's name", name);
  if (parsed->draw_count == RF_MAX_DRAWS) return refuse(in, "over %d draws", RF_MAX_DRAWS);
  uint16_t *slot = slot_of(in, name);
  if (*slot != 0) return refuse(in, "a second draw of %s", name);
  parsed->draws = rf_grow(parsed->draws, parsed->draw_count, sizeof *parsed->draws);
  rf_named_draw *draw = &parsed->draws[parsed->draw_count++];
  *slot = (uint16_t)parsed->draw_count;
  *draw = (rf_named_draw){0};
  RF_SET_TEXT(draw->name, name);
  return read_number(in, "the draw's value", UINT32_MAX, &draw->value);
}

static bool read_input(parser *in) {
  rf_case *parsed = in->parsed;
  for (const char *hex = next_word(in, " "); *hex != '\0'; hex += 2) {
    if (!isxdigit((unsigned char)hex[0]) || !isxdigit((unsigned char)hex[1])) {
      return refuse(in, "input should be pairs of hexadecimal digits");
    }
    if (parsed->input_size == RF_MAX_INPUT) return refuse(in, "over %d input bytes", RF_MAX_INPUT);
    parsed->input = rf_grow(parsed->input, parsed->input_size, 1);
    parsed->input[parsed->input_size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
  }
  return true;
}

static bool read_op(parser *in, rf_decision *decision) {
  bool is_choice = decision->kind == RF_DECIDE_CHOICE;
  const char *word = next_word(in, " ");
  uint8_t count = is_choice ? (uint8_t)RF_CHOICE_KINDS : RF_OP_COUNT;
  for (decision->op = 0; decision->op < count; decision->op++) {
    if (strcmp(word, rf_decision_op_name(decision)) == 0) return true;
  }
  return refuse(in, "\"%.40s\" is no %s", word, is_choice ? "kind of choice" : "operation");
}

static bool read_thread(parser *in, uint32_t *thread) {
  return read_number(in, "a thread", RF_MAX_THREADS - 1, thread);
}

static bool read_target_of(parser *in, rf_decision *decision) {
  if (decision->kind != RF_DECIDE_CHOICE) return read_thread(in, &decision->target);
  return read_number(in, "the outcome", UINT32_MAX, &decision->target);
}

// Editors turn it into one character, and web pages escape it.
static bool read_arrow(parser *in) {
  const char *word = next_word(in, " ");
  return strcmp(word, "->") == 0 || strcmp(word, "\xe2\x86\x92") == 0 ||
         strcmp(word, "-&gt;") == 0 || refuse(in, "\"->\" is missing");
}

// "at FUNCTION VISIT", or nothing.
static bool read_anchor(parser *in, rf_anchor *anchor) {
  const char *word = next_word(in, " ");
  if (word[0] == '\0') return true;
  if (strcmp(word, "at") != 0) return refuse(in, "unexpected \"%.40s\"", word);
  return keep_text(in, "the function", next_word_as_written(in, " "), anchor->function,
                   sizeof anchor->function) &&
         read_number(in, "the count of visits", UINT32_MAX, &anchor->visit);
}

static bool read_thread_anchor(parser *in) {
  rf_case *parsed = in->parsed;
  uint32_t id = 0;
  if (!read_thread(in, &id)) return false;
  if (parsed->thread_anchors == NULL) {
    parsed->thread_anchors = rf_allocate(RF_MAX_THREADS, sizeof *parsed->thread_anchors);
  }
  rf_anchor *anchor = &parsed->thread_anchors[id];
  if (anchor->function[0] != '\0') return refuse(in, "a second line for thread %u", id);
  return read_anchor(in, anchor) &&
         (anchor->function[0] != '\0' || refuse(in, "\"at FUNCTION N\" is missing"));
}

static bool read_decision(parser *in, rf_decision_kind kind) {
  rf_case *parsed = in->parsed;
  rf_decision decision = {.kind = (uint8_t)kind};
  rf_anchor anchor = {0};
  uint32_t thread = 0;
  if (!read_thread(in, &thread) || !read_number(in, "a point", UINT32_MAX, &decision.point) ||
      !read_op(in, &decision) || !read_arrow(in) || !read_target_of(in, &decision) ||
      !read_anchor(in, &anchor)) {
    return false;
  }
  decision.thread = (uint16_t)thread;
  if (parsed->decision_count == RF_MAX_DECISIONS) {
    return refuse(in, "over %d decisions", RF_MAX_DECISIONS);
  }
  parsed->decisions = rf_grow(parsed->decisions, parsed->decision_count, sizeof decision);
  in->has_anchor |= anchor.function[0] != '\0';
  parsed->anchors = rf_grow(parsed->anchors, parsed->decision_count, sizeof anchor);
  parsed->anchors[parsed->decision_count] = anchor;
  parsed->decisions[parsed->decision_count++] = decision;
  return true;
}

static bool read_fair(parser *in) {
  in->has_fair = true;
  return read_number(in, "the step", UINT32_MAX, &in->parsed->fair_from);
}

static bool read_schedule(parser *in) {
  in->parsed->scheduled = false;
  return strcmp(next_word(in, " "), "free") == 0 || refuse(in, "expected \"schedule free\"");
}

static bool read_events(parser *in) {
  if (!read_number(in, "the count of events", UINT32_MAX, &in->parsed->event_count)) return false;
  const char *hash = next_word(in, " ");
  if (strlen(hash) != 16 || strspn(hash, "0123456789abcdef") != 16) {
    return refuse(in, "the hash should be 16 hexadecimal digits");
  }
  in->parsed->hash = strtoull(hash, NULL, 16);
  in->parsed->has_hash = true;
  return true;
}

static bool read_end(parser *in) {
  in->ended = true;
  return in->parsed->target[0] != '\0' || refuse(in, "the case names no target");
}

static bool read_fields(parser *in, const char *key) {
  static const struct {
    const char *key;
    bool (*read)(parser *in);
    bool repeats;
  } kinds[] = {{"target", read_target, false},
               {"rule", read_rule, false},
               {"message", read_message, false},
               {"place", read_place, false},
               {"cores", read_cores, false},
               {"clock", read_clock, false},
               {"max-delay-ms", read_max_delay, false},
               {"thread", read_thread_anchor, true},
               {"sanitizer", read_sanitizer, false},
               {"commit", read_commit, false},
               {"build", read_build, false},
               {"subject", read_subject, false},
               {"option", read_option, true},
               {"draw", read_draw, true},
               {"input", read_input, true},
               {"schedule", read_schedule, false},
               {"fair", read_fair, false},
               {"seen", read_seen, true},
               {"events", read_events, false},
               {"end", read_end, false}};
  for (rf_decision_kind kind = 0; kind < RF_DECIDE_COUNT; kind++) {
    if (strcmp(key, rf_decision_name(kind)) == 0) return read_decision(in, kind);
  }
  for (size_t i = 0; i < RF_COUNT(kinds); i++) {
    if (strcmp(key, kinds[i].key) != 0) continue;
    if (!kinds[i].repeats && (in->met & 1U << i) != 0)
      return refuse(in, "a second \"%s\" line", key);
    in->met |= 1U << i;
    return kinds[i].read(in);
  }
  return refuse(in, "\"%.40s\" starts no line of a case", key);
}

static bool read_line_end(parser *in) {
  const char *extra = next_word(in, " ");
  return extra[0] == '\0' || refuse(in, "unexpected \"%.40s\"", extra);
}

static bool read_line(parser *in) {
  if (!read_fields(in, next_word(in, " ")) || !read_line_end(in)) return false;
  return in->parsed->scheduled || (in->parsed->decision_count == 0 && !in->has_fair) ||
         refuse(in, "the case has both a schedule and \"schedule free\"");
}

static bool read_version(parser *in) {
  uint32_t version = 0;
  next_word(in, " ");
  if (!read_number(in, "the format's version", UINT32_MAX, &version)) return false;
  if (version == 0) return refuse(in, "there is no format version 0");
  in->version = version;
  if (version == 1) {  // it has no lines for these, which were fixed
    in->parsed->max_delay_ms = RF_ANY_DELAY;
    in->parsed->machine.clock_s = 1700000000;
  }
  if (version <= RF_CASE_VERSION) return read_line_end(in);
  return refuse(in, "format version %u is newer than this riffle, which reads up to version %d",
                version, RF_CASE_VERSION);
}

// Prose may stand around a case only where a code fence sets the two apart.
static bool find_opening(parser *in, bool *is_fenced) {
  unsigned stray_line = 0;
  while ((in->rest = rf_lines_next(&in->lines)) != NULL && !rf_is_opening(in->rest)) {
    *is_fenced = rf_is_fence(in->rest);
    if (stray_line == 0) stray_line = in->lines.number;
  }
  if (in->rest != NULL && (stray_line == 0 || *is_fenced)) return true;
  in->lines.number = stray_line > 0 ? stray_line : 1;
  return refuse(in, "a case starts with \"" RF_CASE_MAGIC "\": remove what stands before that");
}

static void count_start_up(rf_case *old) {
  bool is_program = strncasecmp(old->subject, RF_PROGRAM_SUBJECT, strlen(RF_PROGRAM_SUBJECT)) == 0;
  if (!is_program || old->draw_count == RF_MAX_DRAWS) return;
  old->draws = rf_grow(old->draws, old->draw_count, sizeof *old->draws);
  old->draws[old->draw_count++] = (rf_named_draw){.name = RF_START_UP_DRAW, .value = 1};
}

static bool read_body(parser *in) {
  while (!in->ended && (in->rest = rf_lines_next(&in->lines)) != NULL && !rf_is_fence(in->rest) &&
         !rf_is_opening(in->rest)) {
    if (read_line(in)) continue;
    bool lacks_newline = in->lines.rest == NULL;
    if (in->ended || !lacks_newline) return false;
  }
  RF_SET_TEXT(in->parsed->rule, rf_rule_renamed(in->parsed->rule, in->parsed->message));
  if (in->version == 1) count_start_up(in->parsed);
  return in->ended || refuse(in, "the case is cut off: its last line should be \"end\"");
}

static bool read_aftermath(parser *in, bool is_fenced) {
  bool is_outside = false;
  while ((in->rest = rf_lines_next(&in->lines)) != NULL) {
    if (rf_is_opening(in->rest)) return refuse(in, "a second case: give each a file of its own");
    if (!is_outside && !rf_is_fence(in->rest)) return refuse(in, "more text after \"end\"");
    is_outside = is_fenced;
  }
  return true;
}

static bool read_case(parser *in) {
  if (in->lines.binary_line != 0) {
    in->lines.number = in->lines.binary_line;
    return refuse(in,
                  "a zero byte: this is an archive or a damaged case, and a case is plain text");
  }
  bool is_fenced = false;
  return find_opening(in, &is_fenced) && read_version(in) && read_body(in) &&
         read_aftermath(in, is_fenced);
}

rf_case_status rf_case_parse(const void *bytes, size_t size, rf_case *parsed,
                             rf_case_error *error) {
  if (!rf_looks_like_case(bytes, size)) return RF_CASE_NOT_A_CASE;
  *parsed = (rf_case){.scheduled = true, .fair_from = RF_DEFAULT_FAIR_FROM};
  parser in = {.parsed = parsed, .error = error, .lines = rf_lines_open(bytes, size)};
  bool read = read_case(&in);
  free(in.lines.text);
  free(in.draw_slots);
  if (!in.has_anchor) {
    free(parsed->anchors);
    parsed->anchors = NULL;
  }
  if (!read) rf_case_free(parsed);
  return read ? RF_CASE_READ : RF_CASE_DAMAGED;
}
