#include "protocol/record.h"

#include <string.h>

#include "base/util.h"

rf_mark rf_record_mark(const rf_record *record) {
  return (rf_mark){.step = record->log.steps,
                   .decision_count = record->log.decision_count,
                   .event_count = record->event_count,
                   .hash = record->hash,
                   .delay = record->log.delay};
}

const rf_finding *rf_record_find(const rf_record *record, const char *pattern) {
  for (uint32_t i = 0; i < record->finding_count; i++) {
    if (rf_rule_covers(pattern, record->findings[i].rule)) return &record->findings[i];
  }
  return NULL;
}

rf_finding *rf_record_add(rf_record *record, const rf_filter *filter, const char *rule,
                          uint64_t origin) {
  enum { MOST_OF_ONE_RULE = 4 };  // so that it cannot crowd out the others
  if (!rf_filter_wants(filter, rule)) {
    record->passed_over++;
    return NULL;
  }
  for (uint32_t i = 0, alike = 0; i < record->finding_count; i++) {
    if (strcmp(record->findings[i].rule, rule) != 0) continue;
    if (record->findings[i].origin == origin || ++alike == MOST_OF_ONE_RULE) return NULL;
  }
  if (record->finding_count == RF_MAX_RUN_FINDINGS) return NULL;
  rf_finding *finding = &record->findings[record->finding_count];
  RF_SET_TEXT(finding->rule, rule);
  finding->message[0] = '\0';
  finding->mark = rf_record_mark(record);
  finding->frames[0] = 0;
  finding->origin = origin;
  record->finding_count++;
  return finding;
}

enum { MILLISECOND_NS = 1000000 };

uint64_t rf_max_delay_ns(uint32_t max_delay_ms) {
  if (max_delay_ms == RF_ANY_DELAY) return UINT64_MAX;
  return (uint64_t)(max_delay_ms != 0 ? max_delay_ms : RF_DEFAULT_MAX_DELAY_MS) * MILLISECOND_NS;
}

// A deadline of just the allowance is missed a little sooner, as some of it had gone by already.
unsigned rf_record_excuses(const rf_record *record) {
  bool is_late =
      record->log.delay.total_ns > rf_max_delay_ns(record->max_delay_ms) - MILLISECOND_NS;
  return (is_late ? RF_EXCUSED_BY_DELAY : 0) |
         (record->struck.is_failure ? RF_EXCUSED_BY_FAILURE : 0);
}

bool rf_record_excuse(rf_record *record, const char *rule) {
  bool is_excused = (rf_record_excuses(record) & rf_rule_named(rule)->excuses) != 0;
  record->gave_up |= is_excused;
  return is_excused;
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
