#include "case/record.h"

#include <string.h>

#include "base/util.h"

rf_mark rf_record_mark(const rf_record *record) {
  return (rf_mark){.step = record->log.steps,
                   .decision_count = record->log.decision_count,
                   .event_count = record->event_count,
                   .hash = record->hash};
}

const rf_finding *rf_record_find(const rf_record *record, const char *pattern) {
  for (uint32_t i = 0; i < record->finding_count; i++) {
    if (rf_rule_covers(pattern, record->findings[i].rule)) return &record->findings[i];
  }
  return NULL;
}

rf_finding *rf_record_add(rf_record *record, const rf_filter *filter, const char *rule) {
  if (!rf_filter_wants(filter, rule)) {
    record->passed_over++;
    return NULL;
  }
  for (uint32_t i = 0; i < record->finding_count; i++) {
    if (strcmp(record->findings[i].rule, rule) == 0) return NULL;
  }
  if (record->finding_count == RF_MAX_RUN_FINDINGS) return NULL;
  rf_finding *finding = &record->findings[record->finding_count];
  RF_SET_TEXT(finding->rule, rule);
  finding->message[0] = '\0';
  finding->mark = rf_record_mark(record);
  record->finding_count++;
  return finding;
}

const rf_finding *rf_gravest_form(const rf_record *record, const rf_finding *finding) {
  for (const rf_finding *other = record->findings; other < record->findings + record->finding_count;
       other++) {
    if (rf_rules_share_name(other->rule, finding->rule) && rf_rule_form(other->rule)[0] != '\0') {
      return other;
    }
  }
  return finding;
}
