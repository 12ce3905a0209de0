#include "supervisor/evidence.h"

#include "base/memory.h"

void rf_witness_free(rf_witness *witness) {
  rf_case_free(&witness->found);
  free(witness->account.note);
  rf_timeline_free(witness->account.timeline);
  free(witness->account.report);
  json_decref(witness->account.facts);
  rf_left_files_free(&witness->account.files);
  *witness = (rf_witness){0};
}

rf_witness rf_witness_move(rf_witness *witness) {
  rf_witness moved = *witness;
  *witness = (rf_witness){0};
  return moved;
}

rf_witness rf_witness_copy(const rf_witness *witness) {
  rf_witness copy = *witness;
  copy.found = rf_case_copy(&witness->found);
  copy.account = (rf_account){0};
  return copy;
}

void rf_evidence_clear(rf_evidence *evidence) {
  for (uint32_t i = 0; i < evidence->witness_count; i++) rf_witness_free(&evidence->witnesses[i]);
  free(evidence->witnesses);
  free(evidence->details);
  rf_case_free(&evidence->ran);
  if (evidence->route != NULL) rf_route_free(evidence->route);
  *evidence = (rf_evidence){0};
}

rf_witness *rf_evidence_add(rf_evidence *evidence, rf_case found) {
  evidence->witnesses = rf_grow(evidence->witnesses, evidence->witness_count, sizeof(rf_witness));
  rf_witness *added = &evidence->witnesses[evidence->witness_count++];
  *added = (rf_witness){.found = found};
  return added;
}

rf_witness *rf_gravest_witness(const rf_evidence *evidence, const rf_witness *witness) {
  const char *rule = witness->found.rule;
  for (uint32_t i = 0; i < evidence->witness_count && rf_rule_form(rule)[0] == '\0'; i++) {
    const char *other = evidence->witnesses[i].found.rule;
    if (rf_rules_share_name(other, rule) && rf_rule_form(other)[0] != '\0') {
      return &evidence->witnesses[i];
    }
  }
  return &evidence->witnesses[witness - evidence->witnesses];
}

rf_witness *rf_same_witness(const rf_evidence *evidence, const rf_case *recorded) {
  rf_witness *elsewhere = NULL;
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    rf_witness *each = &evidence->witnesses[i];
    if (!rf_rule_covers(recorded->rule, each->found.rule)) continue;
    if (rf_is_same_finding(recorded, &each->found)) return each;
    if (elsewhere == NULL) elsewhere = each;
  }
  return elsewhere;
}

static bool is_sure(const rf_witness *witness) {
  return !witness->is_doubtful || witness->failures > 1 || witness->repeats == 1;
}

rf_witness *rf_witness_for(const rf_evidence *evidence, const rf_case *replayed) {
  if (evidence->witnesses == NULL) return NULL;
  rf_witness *own = replayed->rule[0] != '\0' ? rf_same_witness(evidence, replayed) : NULL;
  if (own != NULL && is_sure(own)) return own;
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    if (is_sure(&evidence->witnesses[i]))
      return rf_gravest_witness(evidence, &evidence->witnesses[i]);
  }
  return NULL;
}
