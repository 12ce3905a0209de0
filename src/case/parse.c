// Reading a case from text.
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "base/util.h"
#include "case/case.h"
#include "case/memory.h"

static const char magic[] = "riffle-case";

typedef struct {
  rf_case *parsed;
  rf_case_error *error;
  unsigned line_number;
  char *rest;  // of the line
  bool ended;
} parser;

__attribute__((format(printf, 2, 3))) static bool refuse(parser *in, const char *format, ...) {
  char *text = in->error->text;
  size_t used = (size_t)snprintf(text, sizeof in->error->text, "line %u: ", in->line_number);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, sizeof in->error->text - used, format, arguments);
  va_end(arguments);
  return false;
}

static char *next_word(parser *in, const char *separators) {
  char *word = in->rest + strspn(in->rest, separators);
  in->rest = word + strcspn(word, separators);
  if (*in->rest != '\0') *in->rest++ = '\0';
  return word;
}

static bool read_number(parser *in, const char *what, uint32_t max, uint32_t *number) {
  const char *word = next_word(in, " \t:");
  size_t digits = strspn(word, "0123456789");
  if (digits == 0 || digits > 10 || word[digits] != '\0' || strtoull(word, NULL, 10) > max) {
    return refuse(in, "%s should be a number from 0 to %u, not \"%.40s\"", what, max, word);
  }
  *number = (uint32_t)strtoull(word, NULL, 10);
  return true;
}

static bool read_text(parser *in, const char *key, char *field, size_t size) {
  const char *text = in->rest + strspn(in->rest, " \t");
  if (field[0] != '\0') return refuse(in, "a second \"%s\" line", key);
  if (strlen(text) >= size) return refuse(in, "the %s is over %zu characters", key, size - 1);
  rf_copy_text(field, size, text);
  in->rest += strlen(in->rest);
  return true;
}

static bool read_draw(parser *in) {
  rf_case *parsed = in->parsed;
  const char *name = next_word(in, " \t");
  if (!rf_draw_name_is_well_formed(name)) return refuse(in, "\"%.60s\" is no draw's name", name);
  if (parsed->draw_count == RF_MAX_DRAWS) return refuse(in, "over %d draws", RF_MAX_DRAWS);
  parsed->draws = rf_grow(parsed->draws, parsed->draw_count, sizeof *parsed->draws);
  rf_named_draw *draw = &parsed->draws[parsed->draw_count++];
  *draw = (rf_named_draw){0};
  RF_SET_TEXT(draw->name, name);
  return read_number(in, "a draw's value", UINT32_MAX, &draw->value);
}

static bool read_option(parser *in) {
  const char *name = next_word(in, " \t");
  char value[RF_MESSAGE_SIZE] = "";
  if (!rf_draw_name_is_well_formed(name)) return refuse(in, "\"%.60s\" is no option's name", name);
  if (!read_text(in, "option", value, sizeof value)) return false;
  return rf_case_set_option(in->parsed, name, value) || refuse(in, "too many options");
}

static bool read_seen(parser *in) {
  char text[RF_MESSAGE_SIZE] = "";
  if (!read_text(in, "seen", text, sizeof text)) return false;
  return rf_case_add_seen(in->parsed, text) || refuse(in, "too many events");
}

static bool read_input(parser *in) {
  rf_case *parsed = in->parsed;
  for (const char *hex = next_word(in, " \t"); *hex != '\0'; hex += 2) {
    if (!isxdigit((unsigned char)hex[0]) || !isxdigit((unsigned char)hex[1])) {
      return refuse(in, "input should be pairs of hexadecimal digits");
    }
    if (parsed->input_size == RF_MAX_INPUT) return refuse(in, "over %d input bytes", RF_MAX_INPUT);
    parsed->input = rf_grow(parsed->input, parsed->input_size, 1);
    parsed->input[parsed->input_size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
  }
  return true;
}

static bool read_op(parser *in, uint8_t *op) {
  const char *word = next_word(in, " \t");
  for (*op = 0; *op < RF_OP_COUNT; ++*op) {
    if (strcmp(word, rf_op_name(*op)) == 0) return true;
  }
  return refuse(in, "\"%.40s\" is no operation", word);
}

static bool read_decision(parser *in, rf_decision_kind kind) {
  rf_case *parsed = in->parsed;
  rf_decision decision = {.kind = (uint8_t)kind};
  uint32_t thread = 0;
  uint32_t target = 0;
  if (!read_number(in, "a thread", RF_MAX_THREADS - 1, &thread) ||
      !read_number(in, "a point", UINT32_MAX, &decision.point) || !read_op(in, &decision.op)) {
    return false;
  }
  if (strcmp(next_word(in, " \t"), "->") != 0) return refuse(in, "\"->\" is missing");
  if (!read_number(in, "a thread", RF_MAX_THREADS - 1, &target)) return false;
  if (parsed->decision_count == RF_MAX_DECISIONS) {
    return refuse(in, "over %d decisions", RF_MAX_DECISIONS);
  }
  decision.thread = (uint16_t)thread;
  decision.target = (uint16_t)target;
  parsed->decisions = rf_grow(parsed->decisions, parsed->decision_count, sizeof decision);
  parsed->decisions[parsed->decision_count++] = decision;
  return true;
}

static bool read_events(parser *in) {
  if (!read_number(in, "the count of events", UINT32_MAX, &in->parsed->event_count)) return false;
  const char *hash = next_word(in, " \t");
  if (strlen(hash) != 16 || strspn(hash, "0123456789abcdefABCDEF") != 16) {
    return refuse(in, "the hash should be 16 hexadecimal digits");
  }
  in->parsed->hash = strtoull(hash, NULL, 16);
  in->parsed->has_hash = true;
  return true;
}

static bool read_line(parser *in, const char *key) {
  rf_case *parsed = in->parsed;
  const struct {
    const char *key;
    char *field;
    size_t size;
  } texts[] = {{"target", parsed->target, sizeof parsed->target},
               {"rule", parsed->rule, sizeof parsed->rule},
               {"message", parsed->message, sizeof parsed->message},
               {"sanitizer", parsed->sanitizer, sizeof parsed->sanitizer},
               {"commit", parsed->commit, sizeof parsed->commit},
               {"build", parsed->build, sizeof parsed->build},
               {"subject", parsed->subject, sizeof parsed->subject}};
  for (size_t i = 0; i < RF_COUNT(texts); i++) {
    if (strcmp(key, texts[i].key) == 0) return read_text(in, key, texts[i].field, texts[i].size);
  }
  for (rf_decision_kind kind = 0; kind < RF_DECIDE_COUNT; kind++) {
    if (strcmp(key, rf_decision_name(kind)) == 0) return read_decision(in, kind);
  }
  if (strcmp(key, "draw") == 0) return read_draw(in);
  if (strcmp(key, "option") == 0) return read_option(in);
  if (strcmp(key, "seen") == 0) return read_seen(in);
  if (strcmp(key, "input") == 0) return read_input(in);
  if (strcmp(key, "events") == 0) return read_events(in);
  if (strcmp(key, "fair") == 0) return read_number(in, "a step", UINT32_MAX, &parsed->fair_from);
  if (strcmp(key, "schedule") == 0) {
    parsed->scheduled = false;
    return strcmp(next_word(in, " \t"), "free") == 0 || refuse(in, "expected \"schedule free\"");
  }
  in->ended = strcmp(key, "end") == 0;
  return in->ended || refuse(in, "\"%.40s\" starts no line of a case", key);
}

static bool read_version(parser *in) {
  uint32_t version = 0;
  if (!read_number(in, "the format's version", UINT32_MAX, &version)) return false;
  if (version == 0) return refuse(in, "there is no format version 0");
  return version <= RF_CASE_VERSION ||
         refuse(in, "format version %u is newer than this riffle, which reads up to version %d",
                version, RF_CASE_VERSION);
}

static bool read_lines(parser *in, char *text) {
  for (char *line; (line = strsep(&text, "\n")) != NULL;) {
    in->line_number++;
    in->rest = line;
    line[strcspn(line, "\r")] = '\0';
    const char *key = next_word(in, " \t");
    if (key[0] == '\0' || key[0] == '#') continue;
    if (in->ended) return refuse(in, "more text after \"end\"");
    if (text == NULL && strcmp(key, "end") != 0) break;
    if (!(in->line_number == 1 ? read_version(in) : read_line(in, key))) return false;
    const char *extra = next_word(in, " \t");
    if (extra[0] != '\0') return refuse(in, "unexpected \"%.40s\"", extra);
  }
  if (!in->ended) return refuse(in, "the case is cut off: its last line should be \"end\"");
  if (in->parsed->rule[0] != '\0' && !rf_rule_is_well_formed(in->parsed->rule)) {
    return refuse(in, "\"%s\" is no rule's name", in->parsed->rule);
  }
  return in->parsed->target[0] != '\0' || refuse(in, "the case names no target");
}

bool rf_looks_like_case(const void *bytes, size_t size) {
  return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

rf_case_status rf_case_parse(const void *bytes, size_t size, rf_case *parsed,
                             rf_case_error *error) {
  if (!rf_looks_like_case(bytes, size)) return RF_CASE_NOT_A_CASE;
  *parsed = (rf_case){.scheduled = true, .fair_from = RF_DEFAULT_FAIR_FROM};
  char *text = rf_allocate(size + 1, 1);
  memcpy(text, bytes, size);
  parser in = {.parsed = parsed, .error = error};
  bool read = read_lines(&in, text);
  free(text);
  if (!read) rf_case_free(parsed);
  return read ? RF_CASE_READ : RF_CASE_DAMAGED;
}
