// Results as JSON. Scripts rely on these keys: add to them, and never change one.
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "supervisor/outcome.h"

void rf_json_set(json_t **more, const char *key, json_t *value) {
  if (*more == NULL) *more = json_object();
  json_object_set_new(*more, key, value);
}

json_t *rf_json_text(const char *text) {
  if (text == NULL) return json_null();
  json_t *string = json_string(text);
  if (string != NULL) return string;
  RF_SCOPED char *ascii = rf_format("%s", text);
  for (char *at = ascii; *at != '\0'; at++) {
    if ((unsigned char)*at >= 0x80) *at = '?';
  }
  return json_string(ascii);
}

static void set_text(json_t *object, const char *key, const char *text) {
  if (text != NULL && text[0] != '\0') json_object_set_new(object, key, rf_json_text(text));
}

static void set_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_seconds(json_t *object, const char *key, double seconds) {
  json_object_set_new(object, key, json_real(round(seconds * 1e4) / 1e4));
}

static json_t *finding_json(const rf_reported *finding) {
  json_t *object = json_pack("{s:s%}", "rule", finding->rule, rf_rule_name_length(finding->rule));
  set_count(object, "first_run", finding->first_run);
  set_count(object, "hits", finding->hits);
  json_object_set_new(object, "case", rf_json_text(finding->case_path));
  set_text(object, "form", rf_rule_form(finding->rule));
  set_text(object, "place", finding->place.line);
  set_text(object, "message", finding->message);
  set_text(object, "sanitizer", finding->sanitizer);
  set_seconds(object, "first_seconds", finding->first_s);
  json_object_set_new(object, "exact", json_boolean(finding->exact));
  if (finding->exact)
    json_object_set_new(object, "hash", json_sprintf("%016" PRIx64, finding->hash));
  set_text(object, "replay", finding->replay);
  if (finding->more != NULL) json_object_update(object, finding->more);
  return object;
}

static json_t *reaches_json(const rf_outcome *outcome) {
  json_t *object = json_object();
  for (uint32_t i = 0; i < outcome->reach_count; i++) {
    set_count(object, outcome->reaches[i].name, outcome->reaches[i].runs);
  }
  return object;
}

json_t *rf_outcome_json(const rf_outcome *outcome) {
  json_t *object = json_pack("{s:o}", "target", rf_json_text(outcome->target));
  set_count(object, "runs", outcome->runs);
  set_seconds(object, "seconds", outcome->seconds);
  json_t *findings = json_array();
  for (uint32_t i = 0; i < outcome->finding_count; i++) {
    json_array_append_new(findings, finding_json(&outcome->findings[i]));
  }
  json_object_set_new(object, "findings", findings);
  set_text(object, "unjudged", outcome->unjudged);
  set_text(object, "skipped", outcome->skipped);
  set_text(object, "subject", outcome->subject);
  if (outcome->interrupted) json_object_set_new(object, "interrupted", json_true());
  if (outcome->screened > 0) set_count(object, "screened", outcome->screened);
  if (outcome->passed_over > 0) set_count(object, "passed_over", outcome->passed_over);
  if (outcome->gave_up > 0) set_count(object, "gave_up", outcome->gave_up);
  if (outcome->dismissed > 0) set_count(object, "dismissed", outcome->dismissed);
  if (outcome->left_shortcuts) set_text(object, "backend", "threads");
  if (outcome->more != NULL) json_object_update(object, outcome->more);
  if (outcome->steps > 0) set_count(object, "steps", outcome->steps);
  if (rf_outcome_interleavings(outcome) > 0) {
    set_count(object, "interleavings", rf_outcome_interleavings(outcome));
  }
  if (outcome->reach_count > 0) json_object_set_new(object, "reached", reaches_json(outcome));
  return object;
}

void rf_json_print(json_t *value, unsigned digits) {
  rf_text();
  json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(digits));
  putchar('\n');
  json_decref(value);
}
