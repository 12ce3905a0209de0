#include "supervisor/outcome.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"

static void free_reported(rf_reported *reported) {
  free(reported->case_path);
  free(reported->replay);
  json_decref(reported->more);
}

void rf_outcome_free(rf_outcome *outcome) {
  for (uint32_t i = 0; i < outcome->finding_count; i++) free_reported(&outcome->findings[i]);
  json_decref(outcome->more);
  json_decref(outcome->growth);
  free(outcome->details);
  free(outcome->sites);
  *outcome = (rf_outcome){0};
}

static void add_reach(rf_outcome *outcome, const rf_reach_count *reach) {
  for (uint32_t i = 0; i < outcome->reach_count; i++) {
    if (strcmp(outcome->reaches[i].name, reach->name) != 0) continue;
    outcome->reaches[i].runs += reach->runs;
    return;
  }
  if (outcome->reach_count < RF_MAX_REACHES) outcome->reaches[outcome->reach_count++] = *reach;
}

void rf_outcome_add_tally(rf_outcome *outcome, const rf_tally *tally) {
  outcome->runs += tally->runs;
  outcome->steps += tally->steps;
  outcome->passed_over += tally->passed_over;
  outcome->screened += tally->screened;
  outcome->gave_up += tally->gave_up;
  outcome->delivered += tally->delivered;
  outcome->signalled += tally->signalled;
  outcome->flushed_at_exit |= tally->flushed_at_exit;
  outcome->has_skipped_itself |= tally->has_skipped_itself;
  outcome->has_passed |= tally->has_passed;
  if (tally->skipped[0] != '\0') RF_SET_TEXT(outcome->skipped, tally->skipped);
  const rf_variation *varies = &tally->variation;
  if (varies->reordered[0] != '\0') RF_SET_TEXT(outcome->variation.reordered, varies->reordered);
  if (varies->uncompared[0] != '\0') RF_SET_TEXT(outcome->variation.uncompared, varies->uncompared);
  if (tally->sites.count > 0) {
    if (outcome->sites == NULL) outcome->sites = rf_allocate(1, sizeof *outcome->sites);
    rf_sites_merge(outcome->sites, &tally->sites);
  }
  rf_explored_merge(&outcome->explored, &tally->explored);
  rf_sketch_merge(&outcome->interleavings, &tally->interleavings);
  for (uint32_t i = 0; i < tally->reach_count; i++) add_reach(outcome, &tally->reaches[i]);
}

rf_reported *rf_outcome_find(rf_outcome *outcome, const char *rule, const rf_place *place) {
  for (uint32_t i = 0; i < outcome->finding_count; i++) {
    rf_reported *each = &outcome->findings[i];
    bool is_there = place == NULL || rf_places_agree(&each->place, place);
    if (is_there && rf_rules_share_name(each->rule, rule)) return each;
  }
  return NULL;
}

bool rf_outcome_knows(rf_outcome *outcome, const char *rule, const rf_place *place) {
  const rf_reported *known = rf_outcome_find(outcome, rule, place);
  if (known == NULL) return outcome->finding_count == RF_MAX_REPORTED;
  return rf_rule_form(rule)[0] == '\0' || rf_rule_form(known->rule)[0] != '\0';
}

rf_reported *rf_outcome_add(rf_outcome *outcome, const rf_case *found, uint64_t run,
                            double seconds) {
  rf_reported *reported = rf_outcome_find(outcome, found->rule, &found->place);
  uint64_t hits = 1;
  if (reported != NULL) {
    hits += reported->hits;
    free_reported(reported);
  } else {
    reported = &outcome->findings[outcome->finding_count++];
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

void rf_outcome_leave_unjudged(rf_outcome *outcome, const char *why, const char *details) {
  if (outcome->unjudged[0] != '\0' || why[0] == '\0') return;
  RF_SET_TEXT(outcome->unjudged, why);
  if (details != NULL) outcome->details = rf_format("%s", details);
}

void rf_outcome_complain(const rf_outcome *outcome, const char *what) {
  rf_complain("could not judge %s: %s", what, outcome->unjudged);
  if (outcome->details != NULL) fputs(outcome->details, stderr);
}

rf_exit rf_outcome_exit(const rf_outcome *outcome) {
  if (outcome->finding_count > 0) return RF_EXIT_FOUND;
  if (outcome->is_misused) return RF_EXIT_USAGE;
  return outcome->unjudged[0] != '\0' || outcome->runs == 0 ? RF_EXIT_UNJUDGED : RF_EXIT_CLEAN;
}

uint64_t rf_outcome_interleavings(const rf_outcome *outcome) {
  uint64_t estimate = rf_sketch_count(&outcome->interleavings);
  return estimate < outcome->runs ? estimate : outcome->runs;
}
