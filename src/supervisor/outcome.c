#include "supervisor/result.h"

#include <string.h>

#include "base/util.h"

static void free_reported(rf_reported *reported) {
  free(reported->case_path);
  free(reported->replay);
  json_decref(reported->more);
}

void rf_result_free(rf_result *result) {
  for (uint32_t i = 0; i < result->finding_count; i++) free_reported(&result->findings[i]);
  json_decref(result->more);
  *result = (rf_result){0};
}

static void add_reach(rf_result *result, const rf_reach_count *reach) {
  for (uint32_t i = 0; i < result->reach_count; i++) {
    if (strcmp(result->reaches[i].name, reach->name) != 0) continue;
    result->reaches[i].runs += reach->runs;
    return;
  }
  if (result->reach_count < RF_MAX_REACHES) result->reaches[result->reach_count++] = *reach;
}

void rf_result_add_tally(rf_result *result, const rf_tally *tally) {
  result->runs += tally->runs;
  result->steps += tally->steps;
  result->passed_over += tally->passed_over;
  result->gave_up += tally->gave_up;
  rf_explored_merge(&result->explored, &tally->explored);
  rf_sketch_merge(&result->interleavings, &tally->interleavings);
  for (uint32_t i = 0; i < tally->reach_count; i++) add_reach(result, &tally->reaches[i]);
}

rf_reported *rf_result_find(rf_result *result, const char *rule, const rf_place *place) {
  for (uint32_t i = 0; i < result->finding_count; i++) {
    rf_reported *each = &result->findings[i];
    bool is_there = place == NULL || rf_places_agree(&each->place, place);
    if (is_there && rf_rules_share_name(each->rule, rule)) return each;
  }
  return NULL;
}

bool rf_result_knows(rf_result *result, const char *rule, const rf_place *place) {
  const rf_reported *known = rf_result_find(result, rule, place);
  if (known == NULL) return result->finding_count == RF_MAX_REPORTED;
  return rf_rule_form(rule)[0] == '\0' || rf_rule_form(known->rule)[0] != '\0';
}

rf_reported *rf_result_add(rf_result *result, const rf_case *found, uint64_t run, double seconds) {
  rf_reported *reported = rf_result_find(result, found->rule, &found->place);
  uint64_t hits = 1;
  if (reported != NULL) {
    hits += reported->hits;
    free_reported(reported);
  } else {
    reported = &result->findings[result->finding_count++];
  }
  *reported = (rf_reported){.place = found->place,
                            .first_run = run,
                            .first_s = seconds,
                            .hits = hits,
                            .exact = found->has_hash,
                            .hash = found->hash};
  RF_SET_TEXT(reported->rule, found->rule);
  RF_SET_TEXT(reported->message, found->message);
  RF_SET_TEXT(reported->sanitizer, found->sanitizer);
  return reported;
}

rf_exit rf_result_exit(const rf_result *result) {
  if (result->finding_count > 0) return RF_EXIT_FOUND;
  return result->unjudged[0] != '\0' || result->runs == 0 ? RF_EXIT_UNJUDGED : RF_EXIT_CLEAN;
}

uint64_t rf_result_interleavings(const rf_result *result) {
  uint64_t estimate = rf_sketch_count(&result->interleavings);
  return estimate < result->runs ? estimate : result->runs;
}
