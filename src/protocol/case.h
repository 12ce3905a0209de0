// A case: one scenario and schedule, in the stable text format that docs/cases.md describes.
#ifndef RIFFLE_PROTOCOL_CASE_H
#define RIFFLE_PROTOCOL_CASE_H

#include <stdio.h>

#include "protocol/place.h"
#include "protocol/record.h"

enum {
  RF_CASE_VERSION = 2,
  RF_NAME_SIZE = 64,
  // Where the fair phase begins in a case that does not say.
  RF_DEFAULT_FAIR_FROM = 100000,
  RF_MAX_CASE_OPTIONS = 256,
  RF_MAX_SEEN = 1 << 16,
  RF_MAX_CASE_PREAMBLE = 1 << 16,  // bytes before the first line
};

// A setting of the command that made the case. The name is like a draw's.
typedef struct {
  char name[RF_DRAW_NAME_SIZE];
  char value[RF_MESSAGE_SIZE];
} rf_case_option;

// Something observed on free-running threads. It is there to be read, and no replay follows it.
typedef struct {
  char text[RF_MESSAGE_SIZE];
} rf_seen;

// What survives an edit, unlike a count of points or a thread's number: a function, and which time
// it was that the thread made this kind of call or choice in it, or that a thread was started in
// it.
typedef struct {
  char function[RF_PLACE_TEXT_SIZE];  // one word; empty for no anchor
  uint32_t visit;                     // from 1
} rf_anchor;

typedef struct {
  char target[RF_NAME_SIZE];
  char rule[RF_RULE_SIZE];  // empty if the case never failed
  char message[RF_MESSAGE_SIZE];
  rf_place place;
  char sanitizer[16];
  char commit[RF_NAME_SIZE];
  char build[24];  // names the very binary that recorded it
  char subject[RF_MESSAGE_SIZE];
  rf_machine machine;
  uint32_t max_delay_ms;

  rf_case_option *options;
  uint32_t option_count;
  rf_named_draw *draws;  // any other draw is 0
  uint32_t draw_count;
  uint8_t *input;  // for a parser's target
  uint32_t input_size;

  bool scheduled;  // false if only the scenario is known, and threads run free
  rf_decision *decisions;
  uint32_t decision_count;
  rf_anchor *anchors;         // one for each decision, or NULL
  rf_anchor *thread_anchors;  // RF_MAX_THREADS of them, or NULL
  bool loose;                 // see rf_script_policy. No file holds it
  uint32_t fair_from;
  rf_seen *seen;
  uint32_t seen_count;

  bool has_hash;
  uint32_t event_count;  // up to the finding
  uint64_t hash;
} rf_case;

// The run up to `finding`, or all of it if that is NULL. The caller names the target and build.
rf_case rf_case_from_record(const rf_record *record, const rf_finding *finding);
// The copy has no anchors: it is there to be edited, and they would not follow.
rf_case rf_case_copy(const rf_case *original);
void rf_case_free(rf_case *owned);

// Moves a decision by so many of its thread's points, or choices of its kind, and the later ones
// that go by the same count with it.
void rf_shift_decisions(rf_case *edited, uint32_t from, int64_t points);

// Whether `found` shows the finding that `recorded` did: its rule, at its place. An edit moves
// lines, so between builds a place is a function, and an assertion is its text.
bool rf_is_same_finding(const rf_case *recorded, const rf_case *found);

// The option's value, or NULL.
const char *rf_case_get_option(const rf_case *searched, const char *name);
// Both cut the text to one line that fits, and return false if the case has no room for more.
bool rf_case_set_option(rf_case *changed, const char *name, const char *value);
bool rf_case_add_seen(rf_case *changed, const char *text);

typedef enum {
  RF_CASE_READ,
  RF_CASE_NOT_A_CASE,  // nothing about the bytes suggests one: they may be a raw input
  RF_CASE_DAMAGED,
} rf_case_status;

typedef struct {
  char text[RF_MESSAGE_SIZE];  // the line and the cause
} rf_case_error;

// Quick: the fuzzer asks it of every input.
bool rf_looks_like_case(const void *bytes, size_t size);
// On RF_CASE_READ the caller frees `*parsed`.
rf_case_status rf_case_parse(const void *bytes, size_t size, rf_case *parsed, rf_case_error *error);
void rf_case_write(const rf_case *written, FILE *file);

bool rf_is_named_as_case(const char *path);
bool rf_draw_name_is_well_formed(const char *name);

#endif
